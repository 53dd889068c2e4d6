#!/usr/bin/python3
import json
import os
import urllib.parse

query = urllib.parse.parse_qs(os.environ["QUERY_STRING"])
print("Content-Type: application/json\n")
print(json.dumps({"message": "Hello, world!", "query": query}))
