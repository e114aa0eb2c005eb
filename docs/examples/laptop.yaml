# yaml-language-server: $schema=../../openapi/scenario.schema.json
# A developer's laptop: a desktop, a small Compose project, and a build that ends in 5 minutes.
machine: {cpu: 8, num_physical_cores: 4, memory: 16Gi, swap: 2Gi, hostname: laptop}
uptime: 3h
containers:
  - name: /user.slice
    cpu: {noise: [200m, 1200m], every: 10s, seed: 1}
    memory: 5Gi
    disk: {usage: 40Gi}
  - name: /docker/web
    image: "nginx:1.27"
    labels: {com.docker.compose.project: shop}
    health: healthy
    start: -40m
    cpu: 20m
    memory: 30Mi
    network: {receive: 4Ki, transmit: 60Ki}
  - name: /docker/db
    image: "postgres:17"
    labels: {com.docker.compose.project: shop}
    start: -40m
    cpu: {steps: {0s: 50m, 48s: 900m}, every: 1m}
    memory: 400Mi
    disk: {read: 100Ki, write: 2Mi, usage: 3Gi}
  - name: /docker/build
    image: "gcc:14"
    start: -2m
    stop: 5m
    limits: {cpu: 4}
    cpu: 6 # so it is throttled
    memory: {ramp: {-2m: 200Mi, 0s: 3Gi}}
