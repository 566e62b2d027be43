image: busybox:1.37
port: 8080
