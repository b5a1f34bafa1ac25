"""The web app's yardstick: the same framework, serving one message's text by its id. It prints its address."""

import neo4j
from flask import Flask
from waitress import create_server

from traitgraph import Project

app = Flask(__name__)
store = Project().database.variables()
driver = neo4j.GraphDatabase.driver(
    store["NEO4J_URI"], auth=(store["NEO4J_USERNAME"], store["NEO4J_PASSWORD"]), telemetry_disabled=True
)


@app.get("/<id>")
def lookup(id: str) -> dict[str, str]:
    cypher = "MATCH (e:TgEvaluation {id: $id}) RETURN e.content AS content"
    (record,) = driver.execute_query(cypher, id=id, database_=store["NEO4J_DATABASE"], routing_="r").records
    return record.data()


server = create_server(app, host="127.0.0.1", port=0)
print(f"http://127.0.0.1:{server.effective_port}/", flush=True)
server.run()
