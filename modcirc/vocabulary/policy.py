"""The neural partitioner (He et al., section 4.3.3), trained by REINFORCE.

A graph network embeds the nodes. As in NeuroCUT, which the paper follows, a part's logit for a node is the mean score
of the node's neighbours in that part. A step samples a boundary node, skips it if it is an articulation node, and moves
it to the part that the policy draws.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import SAGEConv

from modcirc.conventions import POLICY_DISCOUNT, POLICY_EPOCHS, POLICY_HORIZON, POLICY_RATE, POLICY_TRAJECTORIES
from modcirc.measurements.sampling import Floats
from modcirc.vocabulary.objective import Objective, Partition

_HIDDEN = 64
_SHARPNESS = 8.0


class Policy(nn.Module):
    def __init__(self, objective: Objective) -> None:
        super().__init__()
        self.features = torch.from_numpy(objective.features.joined).float()
        neighbours = torch.from_numpy(objective.graph.neighbours)
        self.edges = neighbours.nonzero().T
        self.first, self.second = SAGEConv(self.features.shape[1], _HIDDEN), SAGEConv(_HIDDEN, _HIDDEN)
        self.crowding = nn.Linear(_HIDDEN, 1)

    def forward(self) -> tuple[Tensor, Tensor]:
        """[nodes, nodes] how well two nodes go together, and [nodes] what each counts against a part for its size."""
        embedded = self.second(self.first(self.features, self.edges).relu(), self.edges)
        directions = nn.functional.normalize(embedded - embedded.mean(0), dim=1)
        return _SHARPNESS * directions @ directions.T, _SHARPNESS * self.crowding(embedded)[:, 0]


@dataclass(frozen=True)
class Action:
    logits: Tensor
    part: int
    reward: float


def reward(before: float, after: float) -> float:
    """Equation 8."""
    return (before - after) / (before + after)


def discounted(rewards: list[float]) -> Floats:
    """Equation 9, from each step on."""
    steps = np.arange(len(rewards))
    returns: Floats = np.triu(POLICY_DISCOUNT ** (steps - steps[:, None])) @ np.array(rewards)
    return returns


def boundary_weights(partition: Partition) -> Floats:
    """For each node, the share of its neighbours that lie in other parts."""
    neighbours, labels = partition.objective.graph.neighbours, partition.labels
    weights: Floats = (neighbours & (labels[:, None] != labels)).sum(1) / neighbours.sum(1)
    return weights


def _trajectory(
    policy: Policy, partition: Partition, rng: np.random.Generator, explore: bool
) -> tuple[list[Action], list[Partition]]:
    (affinity, crowding), actions, visited = policy(), [], [partition]
    for _ in range(POLICY_HORIZON):
        if not (weights := boundary_weights(partition)).any():
            break
        node = int(rng.choice(len(weights), p=weights / weights.sum()))
        if not partition.can_leave(node):
            continue
        own = int(partition.labels[node])
        near = partition.members & partition.objective.graph.neighbours[node]
        sizes, counts = partition.members.sum(1) - partition.members[:, node], near.sum(1)
        allowed = (counts > 0) | (np.arange(len(counts)) == own)
        means, sizes, closed = (
            torch.from_numpy(values).float()
            for values in (near / np.maximum(counts, 1)[:, None], sizes, np.where(allowed, 0, -np.inf))
        )
        logits = means @ affinity[node] - crowding[node] * sizes + closed
        part = int(np.argmax(logits.detach().numpy() + explore * rng.gumbel(size=len(counts))))
        after = partition if part == own else partition.moved(node, part)
        actions.append(Action(logits, part, reward(partition.value, after.value)))
        visited.append(partition := after)
    return actions, visited


def _episode(
    policy: Policy, start: Partition, rng: np.random.Generator, learn: Callable[[Tensor], None] | None
) -> Partition:
    """Trajectories end to end, from the initial partition. Gives the best partition on the way."""
    best = partition = start
    for _ in range(POLICY_TRAJECTORIES):
        with torch.set_grad_enabled(learn is not None):
            actions, visited = _trajectory(policy, partition, rng, explore=learn is not None)
            if learn and len(actions) > 1:
                returns = discounted([action.reward for action in actions])
                advantages = torch.from_numpy((returns - returns.mean()) / (returns.std() + 1e-12))
                chosen = torch.stack([action.logits.log_softmax(0)[action.part] for action in actions])
                learn(-(advantages * chosen).mean())  # Equation 10.
        partition, best = visited[-1], min([best, *visited], key=lambda found: found.value)
    return best


@torch.inference_mode(False)
def train_partitioner(start: Partition, rng: np.random.Generator, epochs: int = POLICY_EPOCHS) -> Partition:
    """What the policy makes of the initial partition once it is trained, always taking its most likely part."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(rng.integers(2**31)))
        policy = Policy(start.objective)
    optimiser = torch.optim.Adam(policy.parameters(), POLICY_RATE)

    def learn(loss: Tensor) -> None:
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    for _ in range(epochs):
        _episode(policy, start, rng, learn)
    return _episode(policy, start, rng, None)
