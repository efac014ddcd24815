apiVersion: 1
providers:
  - {name: stream-edl, type: file, options: {path: /etc/grafana/dashboards}}
