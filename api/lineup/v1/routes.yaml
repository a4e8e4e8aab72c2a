# Maps each call of lineup.v1 to its HTTP route.
type: google.api.Service
config_version: 3
http:
  rules: []
