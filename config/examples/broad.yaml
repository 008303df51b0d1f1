# Survey many sites a few links deep, keeping a record of each page but not its body.
#   forager crawl -c broad.yaml domains.csv
data_dir: survey

crawl:
  scope: any
  max_depth: 3
  max_time: 12h
  connections: 4096

politeness:
  delay: 2s
  per_address: 4

fetch:
  user_agent: forager (+https://example.com/about-our-crawler)
  timeout: 30s
  connect_timeout: 10s
  retries: 1
  max_body: 4MiB

archive:
  bodies: false

dedup:
  capacity: 50000000
  cache: 64MiB
