"""The neural partitioner (He et al., section 4.3.3), trained by REINFORCE.

A graph network embeds the nodes. As in NeuroCUT, which the paper follows, a part's logit for a node comes from the
node's scores with that part's members. A step samples a boundary node, skips it if it is an articulation node, and
moves it to the part that the policy draws.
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
_SHARPNESS = 20.0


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


def part_logits(affinity: Tensor, crowding: Tensor, nodes: Tensor, others: Tensor, allowed: Tensor) -> Tensor:
    """[steps, parts], where `others` [steps, parts, nodes] are each part's members without the step's node.

    A logit is how much better the node goes with the members than they do with each other, less a cost of their number.
    """
    sizes = others.sum(2)
    with_node = (others @ affinity[nodes, :, None])[..., 0] / sizes.clamp(min=1)
    among = ((others @ affinity) * others).sum(2) - others @ affinity.diagonal()
    logits = with_node - among / (2 * sizes * (sizes - 1)).clamp(min=1) - crowding[nodes, None] * sizes
    return logits.masked_fill(~allowed, -torch.inf)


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


@dataclass(frozen=True)
class Action:
    state: tuple[Tensor, Tensor, Tensor]
    """What `part_logits` takes beside the policy's output, for one step."""
    part: int
    reward: float


@torch.no_grad()
def _trajectory(
    scores: tuple[Tensor, Tensor], partition: Partition, rng: np.random.Generator, explore: bool
) -> tuple[list[Action], list[Partition]]:
    actions, visited = list[Action](), [partition]
    for _ in range(POLICY_HORIZON):
        if not (weights := boundary_weights(partition)).any():
            break
        node = int(rng.choice(len(weights), p=weights / weights.sum()))
        if not partition.can_leave(node):
            continue
        own, others = int(partition.labels[node]), partition.members.astype(np.float32)
        allowed = np.asarray(partition.members[:, partition.objective.graph.neighbours[node]].any(1))
        allowed[own], others[own, node] = True, 0
        state = torch.tensor([node]), torch.from_numpy(others[None]), torch.from_numpy(allowed[None])
        part = int(np.argmax(part_logits(*scores, *state)[0].numpy() + explore * rng.gumbel(size=len(allowed))))
        after = partition if part == own else partition.moved(node, part)
        actions.append(Action(state, part, reward(partition.value, after.value)))
        visited.append(partition := after)
    return actions, visited


def _episode(
    policy: Policy, start: Partition, rng: np.random.Generator, learn: Callable[[Tensor], None] | None
) -> Partition:
    """Trajectories end to end, from the initial partition. Gives the best partition on the way."""
    best = partition = start
    for _ in range(POLICY_TRAJECTORIES):
        actions, visited = _trajectory(scores := policy(), partition, rng, explore=learn is not None)
        if learn and len(actions) > 1:
            returns = discounted([action.reward for action in actions])
            advantages = torch.from_numpy((returns - returns.mean()) / (returns.std() + 1e-12))
            logits = part_logits(*scores, *map(torch.cat, zip(*(action.state for action in actions), strict=True)))
            chosen = logits.log_softmax(1)[range(len(actions)), [action.part for action in actions]]
            learn(-(advantages * chosen).mean())  # Equation 10.
        partition, best = visited[-1], min([best, *visited], key=lambda found: found.value)
    return best


@torch.inference_mode(False)
@torch.enable_grad()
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
