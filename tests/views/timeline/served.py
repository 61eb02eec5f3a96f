"""A real `bach timeline --live`."""

import http.client
import json
from urllib.parse import urlencode, urlsplit


class Served:
    def __init__(self, world, **env):
        self.process = world.start("timeline", "--live", "--json", **env)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.url = json.loads(line)["address"]
        self.port = urlsplit(self.url).port
        self.token = self.url.partition("token=")[2]

    def request(self, path, method="GET", host=None, **query):
        """The status, the text and the headers of the answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            target = f"{path}?{urlencode({'token': self.token} | query)}"
            connection.request(method, target, headers={"Host": host} if host else {})
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers
        finally:
            connection.close()

    def ask(self, path, **query):
        status, text, _ = self.request(path, **query)
        assert status == 200, text
        return json.loads(text)

    def kill(self):
        self.process.kill()
        self.process.wait()
