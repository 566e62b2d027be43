apiVersion: v2
name: status-page
description: A page that says which cluster you have reached
version: 0.1.0
