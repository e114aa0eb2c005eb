# yaml-language-server: $schema=../../openapi/scenario.schema.json
# A Kubernetes node with 128 CPUs and 1 TiB on 4 NUMA nodes, whose load follows the day.
uptime: 30d
containers:
  - {name: /system.slice/kubelet.service, cpu: 300m, memory: 200Mi}
  - pod: shop/web
    container: app
    replicas: 8
    image: "web:41"
    requests: {cpu: 500m, memory: 2Gi}
    cpu: {wave: [100m, 900m], every: 1d}
    memory: 1500Mi
    network: {receive: {wave: [50Ki, 800Ki], every: 1d}, transmit: {wave: [1Mi, 12Mi], every: 1d}}
  - {pod: shop/web, container: proxy, replicas: 8, image: "envoy:1.33", cpu: 40m, memory: 60Mi}
  - pod: shop/postgres
    image: "postgres:17"
    limits: {cpu: 32, memory: 256Gi}
    cpu: {noise: [12, 28], seed: 5}
    memory: 210Gi
    disk: {read: 80Mi, write: 25Mi, usage: 900Gi}
machine:
  hostname: big-1
  vendor_id: AuthenticAMD
  ephemeral-storage: 3500Gi
  topology:
    - node_id: 0
      memory: 256Gi
      hugepages: [{page_size: 1048576, num_pages: 16}]
      distances: [10, 12, 32, 32]
      cores:
        - {core_id: 0, socket_id: 0, thread_ids: [0, 64]}
        - {core_id: 1, socket_id: 0, thread_ids: [1, 65]}
        - {core_id: 2, socket_id: 0, thread_ids: [2, 66]}
        - {core_id: 3, socket_id: 0, thread_ids: [3, 67]}
        - {core_id: 4, socket_id: 0, thread_ids: [4, 68]}
        - {core_id: 5, socket_id: 0, thread_ids: [5, 69]}
        - {core_id: 6, socket_id: 0, thread_ids: [6, 70]}
        - {core_id: 7, socket_id: 0, thread_ids: [7, 71]}
        - {core_id: 8, socket_id: 0, thread_ids: [8, 72]}
        - {core_id: 9, socket_id: 0, thread_ids: [9, 73]}
        - {core_id: 10, socket_id: 0, thread_ids: [10, 74]}
        - {core_id: 11, socket_id: 0, thread_ids: [11, 75]}
        - {core_id: 12, socket_id: 0, thread_ids: [12, 76]}
        - {core_id: 13, socket_id: 0, thread_ids: [13, 77]}
        - {core_id: 14, socket_id: 0, thread_ids: [14, 78]}
        - {core_id: 15, socket_id: 0, thread_ids: [15, 79]}
    - node_id: 1
      memory: 256Gi
      hugepages: [{page_size: 1048576, num_pages: 16}]
      distances: [12, 10, 32, 32]
      cores:
        - {core_id: 16, socket_id: 0, thread_ids: [16, 80]}
        - {core_id: 17, socket_id: 0, thread_ids: [17, 81]}
        - {core_id: 18, socket_id: 0, thread_ids: [18, 82]}
        - {core_id: 19, socket_id: 0, thread_ids: [19, 83]}
        - {core_id: 20, socket_id: 0, thread_ids: [20, 84]}
        - {core_id: 21, socket_id: 0, thread_ids: [21, 85]}
        - {core_id: 22, socket_id: 0, thread_ids: [22, 86]}
        - {core_id: 23, socket_id: 0, thread_ids: [23, 87]}
        - {core_id: 24, socket_id: 0, thread_ids: [24, 88]}
        - {core_id: 25, socket_id: 0, thread_ids: [25, 89]}
        - {core_id: 26, socket_id: 0, thread_ids: [26, 90]}
        - {core_id: 27, socket_id: 0, thread_ids: [27, 91]}
        - {core_id: 28, socket_id: 0, thread_ids: [28, 92]}
        - {core_id: 29, socket_id: 0, thread_ids: [29, 93]}
        - {core_id: 30, socket_id: 0, thread_ids: [30, 94]}
        - {core_id: 31, socket_id: 0, thread_ids: [31, 95]}
    - node_id: 2
      memory: 256Gi
      hugepages: [{page_size: 1048576, num_pages: 16}]
      distances: [32, 32, 10, 12]
      cores:
        - {core_id: 0, socket_id: 1, thread_ids: [32, 96]}
        - {core_id: 1, socket_id: 1, thread_ids: [33, 97]}
        - {core_id: 2, socket_id: 1, thread_ids: [34, 98]}
        - {core_id: 3, socket_id: 1, thread_ids: [35, 99]}
        - {core_id: 4, socket_id: 1, thread_ids: [36, 100]}
        - {core_id: 5, socket_id: 1, thread_ids: [37, 101]}
        - {core_id: 6, socket_id: 1, thread_ids: [38, 102]}
        - {core_id: 7, socket_id: 1, thread_ids: [39, 103]}
        - {core_id: 8, socket_id: 1, thread_ids: [40, 104]}
        - {core_id: 9, socket_id: 1, thread_ids: [41, 105]}
        - {core_id: 10, socket_id: 1, thread_ids: [42, 106]}
        - {core_id: 11, socket_id: 1, thread_ids: [43, 107]}
        - {core_id: 12, socket_id: 1, thread_ids: [44, 108]}
        - {core_id: 13, socket_id: 1, thread_ids: [45, 109]}
        - {core_id: 14, socket_id: 1, thread_ids: [46, 110]}
        - {core_id: 15, socket_id: 1, thread_ids: [47, 111]}
    - node_id: 3
      memory: 256Gi
      hugepages: [{page_size: 1048576, num_pages: 16}]
      distances: [32, 32, 12, 10]
      cores:
        - {core_id: 16, socket_id: 1, thread_ids: [48, 112]}
        - {core_id: 17, socket_id: 1, thread_ids: [49, 113]}
        - {core_id: 18, socket_id: 1, thread_ids: [50, 114]}
        - {core_id: 19, socket_id: 1, thread_ids: [51, 115]}
        - {core_id: 20, socket_id: 1, thread_ids: [52, 116]}
        - {core_id: 21, socket_id: 1, thread_ids: [53, 117]}
        - {core_id: 22, socket_id: 1, thread_ids: [54, 118]}
        - {core_id: 23, socket_id: 1, thread_ids: [55, 119]}
        - {core_id: 24, socket_id: 1, thread_ids: [56, 120]}
        - {core_id: 25, socket_id: 1, thread_ids: [57, 121]}
        - {core_id: 26, socket_id: 1, thread_ids: [58, 122]}
        - {core_id: 27, socket_id: 1, thread_ids: [59, 123]}
        - {core_id: 28, socket_id: 1, thread_ids: [60, 124]}
        - {core_id: 29, socket_id: 1, thread_ids: [61, 125]}
        - {core_id: 30, socket_id: 1, thread_ids: [62, 126]}
        - {core_id: 31, socket_id: 1, thread_ids: [63, 127]}
