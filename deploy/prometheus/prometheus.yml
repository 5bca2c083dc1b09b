global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The alerts and the dashboard look for this job's name.
  - job_name: troupe
    static_configs:
      - targets: ['127.0.0.1:8932']
