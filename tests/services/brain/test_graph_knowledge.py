"""`knowledge.*`."""

from tests.support.api import held, refused, unique


def names(graph):
    return {node["name"]: node["distance"] for node in graph["nodes"]}


def node(name, type="person", **more):
    return {"name": name, "type": type, **more}


def edge(source, relation, target):
    return {"source": source, "relation": relation, "target": target}


def test_nodes_notes_and_links_form_one_graph(owner):
    ada, engine, plans, gears, city, kind = map(unique, ("Ada", "Engine", "Plans", "Gears", "Zürich", "machine"))
    owner.call("brain.save", title=gears, text=gears)
    note = owner.call("brain.save", title=plans, text=f"[[{gears}]]")["id"]
    made = owner.call(
        "knowledge.create",
        nodes=[node(ada, properties={"city": city}), node(engine, kind, noteId=note)],
        edges=[edge(ada, "designed", engine.upper())],
    )
    graph = owner.call("knowledge.query", text=city.upper(), depth=3)
    assert names(graph) == {ada: 0, engine: 1, plans: 2, gears: 3}
    assert [one["relation"] for one in graph["edges"]] == ["designed", "note", "links-to"]
    assert names(owner.call("knowledge.query", type=kind.upper())) == {engine: 0, ada: 1, plans: 1}
    assert names(owner.call("knowledge.query", text=gears)) == {gears: 0, plans: 1}
    assert owner.call("knowledge.create", edges=[edge(ada, "Designed", engine)])["edges"] == made["edges"]

    owner.call("knowledge.update", id=made["nodes"][0], properties={"city": None, "born": 1815})
    owner.call("knowledge.update", id=made["edges"][0], relation="built")
    graph = owner.call("knowledge.query", id=made["nodes"][0])
    assert (graph["nodes"][0]["properties"], graph["edges"][0]["relation"]) == ({"born": 1815}, "built")
    assert owner.call("knowledge.query", text=city)["nodes"] == []
    owner.call("brain.delete", id=note)
    owner.call("knowledge.delete", id=made["nodes"][0])
    assert names(owner.call("knowledge.query", text=engine)) == {engine: 0}
    refused(owner.attempt("knowledge.delete", id=made["edges"][0]), 404)


def test_an_agents_graph_is_its_own(owner):
    mine, other = owner.as_agent(), owner.as_agent()
    common, secret = unique("Common"), unique("Secret")
    (shared,) = owner.call("knowledge.create", nodes=[node(common)])["nodes"]
    made = mine.call(
        "knowledge.create", nodes=[node(secret)], edges=[edge(secret, "knows", common), edge(shared, "is", shared)]
    )
    (private,) = made["nodes"]
    owner.call("knowledge.create", edges=[edge(shared, "met", private)])
    assert len(mine.call("knowledge.query", id=shared)["edges"]) == 3
    seen = other.call("knowledge.query", id=shared, depth=3)
    assert (names(seen), seen["edges"], seen["truncated"]) == ({common: 0}, [], False)
    assert other.call("knowledge.query", text=secret)["nodes"] == []
    for id in (private, *made["edges"]):
        for action in ("query", "update", "delete"):
            refused(other.attempt(f"knowledge.{action}", id=id), 404)
        refused(other.attempt("knowledge.create", edges=[edge(shared, "knows", id)]), 404)
    assert other.call("knowledge.create", nodes=[node(secret)])["nodes"] != [private]
    refused(mine.attempt("knowledge.delete", id=shared), 403, "owner-only")


def test_a_query_labels_its_caller(owner, receiver):
    agent, name = owner.as_agent(), unique("Ada")
    owner.call("knowledge.create", nodes=[node(name)])
    agent.call("http.request", url=receiver.url)
    agent.call("knowledge.query", text=name)
    owner.decide(held(agent.attempt("http.request", url=receiver.url)), "deny")


def test_a_refused_change_leaves_nothing_and_a_large_answer_says_that_it_is_cut(owner):
    hub, other = unique("Hub"), unique("Other")
    refused(owner.attempt("knowledge.create", nodes=[node(hub)], edges=[edge(hub, "to", other)]), 404)
    refused(owner.attempt("knowledge.create", nodes=[node(hub, properties={"a": "x" * 10_000})]), 413)
    ids = owner.call("knowledge.create", nodes=[node(hub), node(other)])["nodes"]
    assert ids[0] in refused(owner.attempt("knowledge.create", nodes=[node(hub.upper())]), 409)["detail"]
    refused(owner.attempt("knowledge.update", id=ids[1], name=hub), 409)
    spokes = [unique("spoke") for _ in range(200)]
    owner.call("knowledge.create", nodes=list(map(node, spokes)), edges=[edge(ids[0], "to", one) for one in spokes])
    graph = owner.call("knowledge.query", id=ids[0])
    assert (len(graph["nodes"]), len(graph["edges"]), graph["truncated"]) == (200, 199, True)
