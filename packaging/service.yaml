# The settings of forager.service, which reads them from /etc/forager/service.yaml.
# `forager config` lists every key. After a change: systemctl restart forager

# The only folder that the service may write in.
data_dir: /var/lib/forager

service:
  listen: 127.0.0.1:7420 # HTTP and the dashboard
  resp: "off" # The Redis protocol: 127.0.0.1:6379, say

# Any address but loopback needs a token. Everyone can read this file, so keep the token out of it: write the line
# FORAGER_TOKEN=... in /etc/forager/secrets.env, and let only root read that.
