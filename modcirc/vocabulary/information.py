"""Mutual information between modules' outputs, by kernel density estimation (He et al., equation 5)."""

import numpy as np

from modcirc.claims.spaces import Mask
from modcirc.measurements.sampling import Floats


def standardised(values: Floats) -> Floats:
    """Over the first axis. A constant column becomes 0."""
    scores: Floats = (values - values.mean(0)) / np.maximum(values.std(0), 1e-12)
    return scores


def kernels(activations: Floats, members: Mask) -> Floats:
    """[samples, modules, samples]: Gaussian kernels, with Scott's bandwidth for two dimensions.

    A module's output on a sample is the sum of its members' standardised `activations` [samples, nodes].
    """
    outputs = (standardised(activations @ members.T) * len(activations) ** (1 / 6)).astype(np.float32)
    values: Floats = np.exp(-0.5 * np.square(outputs[:, :, None] - np.ascontiguousarray(outputs.T)))
    return values


def mutual_information(first: Floats, second: Floats, marginals: Floats | None = None) -> Floats:
    """[first, second] in nats, from their `kernels`: the mean over samples of log p(a, b) / (p(a) p(b)).

    `marginals` are the sums of `second` over either axis of samples, where those are known already.
    """
    joint, a = first @ second.transpose(0, 2, 1), first.sum(0).T
    b = second.sum(0).T if marginals is None else marginals
    information: Floats = np.log(len(first) * joint / (a[:, :, None] * b[:, None, :])).mean(0)
    return information


def feeding(sources: Mask, targets: Mask, edges: Mask) -> Mask:
    """[sources, targets], from two sets of modules' members: where an edge leads from one to the other."""
    return np.array([(targets & edges[members].any(0)).any(1) for members in sources])


def composability(information: Floats, feeds: Mask) -> float:
    """The mean over the pairs of modules where one feeds the other. 0 if there are none."""
    pairs = feeds & ~np.eye(len(feeds), dtype=bool)
    return max(float(information[pairs].mean()), 0.0) if pairs.any() else 0.0
