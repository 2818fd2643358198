import contextlib
import tempfile
import textwrap
from pathlib import Path

import pytest

from tests.appset.cases import URL, cluster_resources, make_repository
from tests.support.repos import write_files
from undry.appset import expand
from undry.golang.yaml.reader import iter_documents
from undry.model.config.file import Instance
from undry.model.objects import Resource
from undry.model.options import Options
from undry.model.problems import Origin
from undry.model.resources.cluster import cluster_from_secret, is_cluster_secret
from undry.sources.catalog import Catalog
from undry.sources.context import InstanceContext
from undry.sources.repo_view import RepoView
from undry.sources.services import Services

ORIGIN = Origin("set.yaml", 1)


@contextlib.contextmanager
def context_for(folder, resources=(), **options):
    held = tuple(Resource(value, Origin("resources.yaml")) for value in resources)
    clusters = tuple(cluster_from_secret(one, trusted=False) for one in held if is_cluster_secret(one.value))
    with Services(Options(directory=folder, **options)) as services:
        yield InstanceContext(
            services, RepoView.preview(services), Instance("default"), Catalog(clusters=clusters, resources=held)
        )


@pytest.fixture(scope="session")
def fleet_context(tmp_path_factory):
    """The repository and clusters of stock/."""
    with context_for(
        make_repository(tmp_path_factory.mktemp("fleet")).path, cluster_resources(), offline=True
    ) as context:
        yield context


@pytest.fixture(scope="session")
def expanded(fleet_context):
    return lambda document: expand(Resource(document, ORIGIN), fleet_context)


@pytest.fixture
def expand_file(tmp_path):
    """Expands the last document of a file's text, in a repository of its own."""

    def run(text, files=None, resources=(), **options):
        text = textwrap.dedent(text).lstrip("\n")
        folder = tempfile.mkdtemp(dir=tmp_path)
        write_files(Path(folder), {"set.yaml": text.encode(), "undry.yaml": f"urls: [{URL}]"} | (files or {}))
        document = list(iter_documents(text))[-1]
        with context_for(Path(folder), resources, **options) as context:
            return expand(Resource(document.value, Origin("set.yaml", document.line)), context)

    return run
