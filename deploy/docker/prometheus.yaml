scrape_configs:
  - job_name: plimsoll
    scrape_interval: 15s
    static_configs:
      - targets: ["plimsoll:8080"]
