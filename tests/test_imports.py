from graphlib import TopologicalSorter

import pytest

grimp = pytest.importorskip("grimp", reason="Wine cannot load it")


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count too. A circle raises `CycleError`, which names its modules."""
    graph = grimp.build_graph("pirls", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("pirls.documents.files") < order.index("pirls.documents.config.configuration")
