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
    values: Floats = np.exp(-0.5 * np.square(outputs[:, :, None] - outputs.T))
    return values


def mutual_information(first: Floats, second: Floats) -> Floats:
    """[first, second] in nats, from their `kernels`: the mean over samples of log p(a, b) / (p(a) p(b))."""
    joint, a, b = first @ second.transpose(0, 2, 1), first.sum(2), second.sum(2)
    information: Floats = np.log(len(first) * joint / (a[:, :, None] * b[:, None, :])).mean(0)
    return information


def composability(information: Floats, members: Mask, edges: Mask) -> float:
    """The mean over the pairs of modules where one feeds the other. 0 if there are none."""
    weights = members.astype(np.float32)
    feeds = weights @ edges @ weights.T > 0
    np.fill_diagonal(feeds, False)
    return max(float(information[feeds].mean()), 0.0) if feeds.any() else 0.0
