apiVersion: v2
name: bench
version: 0.1.0
