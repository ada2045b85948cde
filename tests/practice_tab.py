"""The practice page, driven without a browser."""

import html
import re


class Tab:
    def __init__(self, app, number=0):
        self.client = app.test_client()
        self.address = self.client.post("/chats", data={"case": number}).location

    def get(self, path=""):
        return self.client.get(self.address + path)

    def view(self, until=lambda view: view["writing"] is None):
        view = self.get("/view").json["view"]
        while not until(view):
            view = self.get(f"/view?after={view['version']}").json["view"]
        return view

    def post(self, path, **form):
        return self.client.post(self.address + path, data=form)

    def send(self, text, turns, **more):
        return self.client.post(f"{self.address}/turns", json={"text": text, "turns": turns, **more})

    def say(self, *texts):
        for text in texts:
            assert self.send(text, self.view()["turns"]).status_code == 200
        return self.view()

    def guess(self, **fields):
        form = {"first": "anger", "last": "guilt", "turns": self.view()["turns"], **fields}
        return self.client.post(f"{self.address}/guess", data=form, follow_redirects=True)


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def tips(response):
    return re.findall(r'<li class="card"><h3>(.*?)</h3>', response.text)
