"""The real graphiti-core on falkordblite, behind the tool names of Graphiti's MCP server, with a scripted model.

Run by the Python of `install_real.sh`: real_server.py FOLDER GROUP. It prints its port, and ends when stdin closes.
Like the stock server, it queues episodes in memory, only logs their failures, and reports errors as ordinary results.
"""

import asyncio
import logging
import os
import re
import socket
import sys
from datetime import datetime
from functools import wraps
from typing import Any
from zlib import crc32

os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"

import uvicorn
from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.llm_client.client import LLMClient
from graphiti_core.nodes import EpisodeType, EpisodicNode
from graphiti_core.search.search_config_recipes import NODE_HYBRID_SEARCH_RRF
from mcp.server.fastmcp import FastMCP
from redislite.async_falkordb_client import AsyncFalkorDB

# The one kind of sentence that the model understands.
STATEMENT = re.compile(r"([A-Z]\w+) (uses|replaces|feeds) ([A-Z]\w+)")


def section(prompt, tag):
    return re.findall(rf"<{tag}>(.*?)</{tag}>", prompt, re.DOTALL)[0]


class ScriptedModel(LLMClient):
    has_failed = False

    async def _generate_response(self, messages, response_model=None, *arguments, **options):
        prompt = messages[-1].content
        match response_model.__name__:
            case "ExtractedEntities":
                text = section(prompt, "TEXT")
                if "Flaky" in text and not self.has_failed:
                    self.has_failed = True
                    raise RuntimeError("The scripted model fails once.")
                names = {name for one, _, other in STATEMENT.findall(text) for name in (one, other)}
                return {"extracted_entities": [{"name": name, "entity_type_id": 0} for name in sorted(names)]}
            case "ExtractedEdges":
                start = re.search(r"\d{4}-\d\d-\d\d", section(prompt, "REFERENCE_TIME"))[0] + "T00:00:00Z"
                keys = ("source_entity_name", "relation_type", "target_entity_name")
                statements = STATEMENT.findall(section(prompt, "CURRENT_MESSAGE"))
                edges = [dict(zip(keys, words, strict=True), fact=" ".join(words)) for words in statements]
                return {"edges": [edge | {"valid_at": start} for edge in edges]}
            case "EdgeDuplicate":
                # A thing uses one other thing at a time.
                subject, verb, _ = STATEMENT.search(section(prompt, "NEW FACT")).groups()
                others = section(prompt, "FACT INVALIDATION CANDIDATES")
                ended = re.findall(rf"(\d+)\W+fact\W+{subject} uses", others) if verb == "uses" else []
                return {"duplicate_facts": [], "contradicted_facts": list(map(int, ended))}
            case "NodeResolutions":
                return {"entity_resolutions": []}
            case "SummarizedEntities":
                return {"summaries": []}
        raise NotImplementedError(response_model.__name__)


class WordEmbedder(EmbedderClient):
    async def create(self, input_data):
        vector = [0.001] * 256
        for word in re.findall(r"\w+", str(input_data).lower()):
            vector[crc32(word.encode()) % len(vector)] += 1
        return vector

    async def create_batch(self, input_data_list):
        return [await self.create(text) for text in input_data_list]


class SameOrder(CrossEncoderClient):
    async def rank(self, query, passages):
        return [(passage, 1.0) for passage in passages]


def tools_for(graphiti, queue):
    server = FastMCP("Graphiti", log_level="WARNING")

    def tool(function):
        @wraps(function)
        async def guarded(**arguments):
            try:
                return await function(**arguments)
            except Exception as error:
                return {"error": repr(error)}

        return server.tool()(guarded)

    def listed(key, models, leave_out=()):
        return {"message": "Retrieved", key: [model.model_dump(mode="json", exclude=leave_out) for model in models]}

    @tool
    async def add_memory(
        name: str, episode_body: str, group_id: str, source: str, source_description: str, reference_time: str
    ) -> dict[str, Any] | None:
        moment = datetime.fromisoformat(reference_time)
        queue.put_nowait((name, episode_body, source_description, moment, EpisodeType[source], group_id))
        return {"message": f"Episode '{name}' queued for processing"}

    @tool
    async def get_episodes(group_ids: list[str], max_episodes: int = 10) -> dict[str, Any] | None:
        return listed("episodes", await EpisodicNode.get_by_group_ids(graphiti.driver, group_ids, limit=max_episodes))

    @tool
    async def delete_episode(uuid: str) -> dict[str, Any] | None:
        await graphiti.remove_episode(uuid)
        return {"message": "Deleted"}

    @tool
    async def search_memory_facts(query: str, group_ids: list[str], max_facts: int = 10) -> dict[str, Any] | None:
        edges = await graphiti.search(query, group_ids=group_ids, num_results=max_facts)
        return listed("facts", edges, {"fact_embedding"})

    @tool
    async def search_nodes(query: str, group_ids: list[str], max_nodes: int = 10) -> dict[str, Any] | None:
        found = await graphiti.search_(query, NODE_HYBRID_SEARCH_RRF, group_ids=group_ids)
        return listed("nodes", found.nodes[:max_nodes], {"name_embedding"})

    return server


async def ingest(graphiti, queue):
    while True:
        *episode, group = await queue.get()
        try:
            await graphiti.add_episode(*episode, group_id=group)
        except Exception:
            logging.exception("An episode was dropped")


async def main(folder, group):
    # It listens on a Unix socket only, and stops when this process ends.
    database = AsyncFalkorDB(dbfilename=os.path.join(folder, "graph.db"))
    graphiti = Graphiti(
        graph_driver=FalkorDriver(falkor_db=database, database=group),
        llm_client=ScriptedModel(None),
        embedder=WordEmbedder(),
        cross_encoder=SameOrder(),
    )
    await graphiti.build_indices_and_constraints()
    queue = asyncio.Queue()
    listener = socket.create_server(("127.0.0.1", 0))
    web = uvicorn.Server(uvicorn.Config(tools_for(graphiti, queue).streamable_http_app(), log_level="warning"))
    worker, serving = asyncio.create_task(ingest(graphiti, queue)), asyncio.create_task(web.serve([listener]))
    print(listener.getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)
    web.should_exit = True
    worker.cancel()
    await serving
    await database.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
