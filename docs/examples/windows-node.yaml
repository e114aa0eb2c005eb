# yaml-language-server: $schema=../../openapi/scenario.schema.json
# A Windows Server node of a Kubernetes cluster.
machine: {os: windows, hostname: win-1, cpu: 8, memory: 32Gi, ephemeral-storage: 200Gi}
uptime: 6d
containers:
  - {name: /, cpu: 250m, memory: 2500Mi, disk: {usage: 35Gi}} # Windows itself
  - pod: legacy/iis
    replicas: 3
    image: "iis:ltsc2022"
    limits: {cpu: 2, memory: 4Gi}
    cpu: {noise: [300m, 700m], seed: 2}
    memory: 1200Mi
    network: {receive: 30Ki, transmit: 500Ki}
