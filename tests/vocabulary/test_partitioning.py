from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from modcirc.vocabulary.graphs import Graph, reusable_subgraphs, union
from modcirc.vocabulary.information import kernels, mutual_information, standardised
from modcirc.vocabulary.initial import initial_partition
from modcirc.vocabulary.objective import Features, Objective
from modcirc.vocabulary.policy import boundary_weights, discounted, reward, train_partitioner
from modcirc.vocabulary.recipes import settings_for, significant
from modcirc.vocabulary.search import local_search
from modcirc.vocabulary.unity import correlations


def subgraphs(seed, density, tasks=4, nodes=30):
    rng = np.random.default_rng(seed)
    edges = np.triu(rng.random((nodes, nodes)) < density, 1)
    whole = Graph(np.arange(nodes) * 7, edges)
    chosen = [whole.among(np.flatnonzero(rng.random(nodes) < 0.7)) for _ in range(tasks)]
    return [Graph(graph.numbers, graph.edges & (rng.random(graph.edges.shape) < 0.9)) for graph in chosen]


def as_networkx(graph):
    return nx.Graph(graph.numbers[np.argwhere(graph.edges)].tolist())


cases = st.tuples(st.integers(0, 10**6), st.sampled_from([0.05, 0.1, 0.3, 1.0]), st.integers(2, 8))


def parts_of(seed, density, size):
    reusable = reusable_subgraphs(subgraphs(seed, density))
    assume(reusable)
    labels, graph = initial_partition(reusable, size, np.random.default_rng(seed)), union(reusable)
    return reusable, as_networkx(graph), [set(graph.numbers[labels == n].tolist()) for n in np.unique(labels)]


@given(cases)
def test_a_reusable_subgraph_is_what_two_tasks_share(case):
    graphs = subgraphs(*case[:2])
    shared = [nx.intersection(as_networkx(a), as_networkx(b)).edges for a, b in combinations(graphs, 2)]
    found = reusable_subgraphs(graphs)
    assert [as_networkx(graph).edges for graph in found] == [edges for edges in shared if edges]
    assert all(len(graph) == len(as_networkx(graph)) for graph in found)


@given(cases)
def test_hops_are_the_shortest_paths(case):
    graph = subgraphs(*case[:2])[0]
    assert np.array_equal(graph.hops, nx.floyd_warshall_numpy(nx.from_numpy_array(graph.edges), weight=None))


@given(st.lists(st.integers(0, 3), min_size=12, max_size=12), st.integers(2, 14), st.sampled_from(["default", "paper"]))
def test_a_subgraph_is_the_strongest_nodes_that_have_an_effect_and_ties_go_to_the_first(sizes, top_k, recipe):
    scores = SimpleNamespace(mean=-np.array(sizes, np.float32), absolute=np.array(sizes, np.float32))
    nodes, settings = SimpleNamespace(model=SimpleNamespace(layers=2)), settings_for(recipe, top_k=top_k)
    contests = [range(6), range(6, 12)] if recipe == "paper" else [range(12)]
    best = [n for contest in contests for n in sorted(contest, key=lambda n: -sizes[n])[:top_k] if sizes[n]]
    assert significant(scores, nodes, settings).tolist() == sorted(best)


@given(cases)
def test_initial_parts_are_connected_and_cover_the_reusable_nodes(case):
    _, graph, parts = parts_of(*case)
    assert sorted(node for part in parts for node in part) == sorted(graph)
    assert all(len(part) > 1 and nx.is_connected(graph.subgraph(part)) for part in parts)


@given(cases)
def test_initial_parts_are_as_balanced_as_their_connections_allow(case):
    _, graph, parts = parts_of(*case)
    for small, large in ((a, b) for a in parts for b in parts if len(b) > len(a) + 1):
        assert nx.node_boundary(graph, small, large) <= set(nx.articulation_points(graph.subgraph(large)))


@given(st.integers(2, 60), st.integers(2, 8))
def test_with_all_possible_edges_the_initial_sizes_differ_by_one_at_most(nodes, size):
    graph = Graph(np.arange(nodes), np.triu(np.ones((nodes, nodes), bool), 1))
    sizes = np.bincount(initial_partition([graph], size, np.random.default_rng(nodes)))
    assert sizes.max() - sizes.min() <= 1
    assert min(round(nodes / size), nodes // 2) <= len(sizes) <= max(1, round(nodes / size))


@given(cases)
def test_initial_parts_are_compatible_across_subgraphs(case):
    reusable, _, parts = parts_of(*case)
    seen = [[kept for part in parts if (kept := part & set(graph.numbers.tolist()))] for graph in reusable]
    for here, there in combinations(seen, 2):
        assert all(sum(bool(part & other) for other in there) <= 1 for part in here)


def test_the_intersection_of_all_subgraphs_seeds_the_parts():
    def path(*numbers):
        return Graph(np.array(numbers), np.eye(len(numbers), k=1, dtype=bool))

    graphs = [path(1, 2, 3, 5, 6, 7), path(1, 2, 4, 6, 7)]
    labels = dict(zip(range(1, 8), initial_partition(graphs, 50, np.random.default_rng(0)), strict=True))
    assert labels[1] == labels[2] != labels[6] == labels[7]


def planted(seed=0, density=1.0, groups=4, size=5):
    """Groups of nodes with like features, and the initial partition, which knows nothing of them."""
    rng = np.random.default_rng(seed)
    truth, nodes = rng.permutation(groups * size) % groups, groups * size
    edges = np.triu(rng.random((nodes, nodes)) < density, 1) | np.eye(nodes, k=1, dtype=bool)
    graph = Graph(np.arange(nodes), edges)
    features = Features(
        np.eye(groups)[truth] + rng.normal(0, 0.05, (nodes, groups)), np.stack([truth, truth], axis=1) * 1.0
    )
    objective = Objective(graph, features, standardised(rng.normal(size=(40, nodes))), rng.random((3, nodes)), 1, 0.1)
    return objective.of(initial_partition([graph], size, rng)), truth


def test_locality_is_equation_3():
    rng = np.random.default_rng(0)
    features, module = Features(rng.normal(size=(7, 3)), rng.integers(5, size=(7, 2)) * 1.0), [1, 2, 5]
    rest = [n for n in range(7) if n not in module]
    for found, points in zip(
        features.locality(np.array([module])), (features.semantic, features.grid[:, :1]), strict=True
    ):
        total = [sum(np.linalg.norm(points[u] - points[v]) for u in module for v in side) for side in (module, rest)]
        assert found[0] == pytest.approx(total[0] / total[1])


@pytest.mark.parametrize("correlation", [0, 0.6, 0.8])
def test_mutual_information_is_near_that_of_two_gaussians(correlation):
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 1500)
    densities = kernels(standardised(samples), np.eye(2, dtype=bool))
    assert mutual_information(densities, densities)[0, 1] == pytest.approx(-np.log(1 - correlation**2) / 2, abs=0.07)


def test_the_rewards_are_equations_8_and_9():
    assert reward(3, 1) == 0.5
    np.testing.assert_allclose(discounted([1, 2, 4]), [1 + 1 + 1, 2 + 2, 4])


@given(st.integers(0, 1000))
def test_only_boundary_nodes_are_sampled_and_articulation_nodes_stay(seed):
    partition = planted(seed, density=0.15)[0]
    graph, labels = as_networkx(partition.objective.graph), partition.labels
    for node, weight in enumerate(boundary_weights(partition)):
        part = graph.subgraph(np.flatnonzero(labels == labels[node]).tolist())
        assert weight == pytest.approx(np.mean([labels[other] != labels[node] for other in graph[node]]))
        assert partition.can_leave(node) == (len(part) > 2 and node not in set(nx.articulation_points(part)))


@pytest.mark.parametrize("seed", range(4))
def test_search_keeps_parts_connected_and_its_running_objective_is_the_true_one(seed):
    start = planted(seed, density=0.3)[0]
    found, graph = local_search(start, np.random.default_rng(0)), as_networkx(start.objective.graph)
    assert found.value == pytest.approx(start.objective.of(found.labels).value, abs=1e-5)
    assert found.value < start.value
    assert all(nx.is_connected(graph.subgraph(np.flatnonzero(part).tolist())) for part in found.members)


def test_search_finds_planted_modules():
    start, truth = planted()
    assert {len(set(truth[module])) for module in local_search(start, np.random.default_rng(0)).modules()} == {1}


def test_training_makes_the_policy_better_and_a_seed_repeats_it():
    """Most of what the network sees is each node's position, which the objective ignores."""
    start, truth = planted()
    grid = np.stack([truth, np.random.default_rng(0).normal(0, 50, len(truth))], axis=1)
    start = replace(start.objective, features=Features(np.zeros((len(truth), 1)) + truth[:, None] % 2, grid)).of(
        start.labels
    )
    untrained, trained, again = (train_partitioner(start, np.random.default_rng(1), n) for n in (0, 4, 4))
    assert trained.value < min(untrained.value, start.value) - 0.05
    assert trained.labels.tolist() == again.labels.tolist()


def test_the_correlation_of_members_is_spearmans():
    sizes, labels = np.random.default_rng(0).random((9, 5)), np.array([0, 1, 0, 1, 1])
    pairs = [spearmanr(sizes[:, a], sizes[:, b])[0] for a, b in combinations(range(5), 2) if labels[a] == labels[b]]
    assert correlations(sizes, labels[None]).mean() == pytest.approx(np.mean(pairs))
