# Archive one site, with everything that its pages need to display.
#   forager crawl -c site.yaml
data_dir: example-archive

seeds:
  - https://example.com/docs/

crawl:
  scope: prefix # Stay under /docs/.
  requisites: true
  exclude:
    - '/search\?'
    - '\.(iso|zip)$'

politeness:
  delay: 500ms

fetch:
  user_agent: forager (+https://example.com/about-our-crawler)

# With --watch, release notes are fetched every hour and other pages as often as they change.
revisit:
  rules:
    - match: /docs/releases/
      interval: 1h
