# The dedup service for crawlers on other machines, over HTTP and the Redis protocol.
#   FORAGER_TOKEN=$(cat token.txt) forager serve -c service.yaml
# It refuses to start on these addresses without a token. Neither listener encrypts, so keep both on a
# network that you trust.
data_dir: dedup-data

service:
  listen: 0.0.0.0:7420
  resp: 0.0.0.0:6379
  max_connections: 4096
  max_filter_memory: 4GiB

dedup:
  capacity: 1000000
  cache: 32MiB
