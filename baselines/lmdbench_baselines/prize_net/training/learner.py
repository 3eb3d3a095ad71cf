"""Approximate policy iteration: play days with the network, and fit it to what they cost."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean, geometric_mean
from typing import Any

import msgspec
import numpy as np
import torch
from joblib import Parallel, delayed
from torch import Tensor, nn

from lmdbench.dispatch import Simulator
from lmdbench_baselines.prize_net.features import NUM_INPUTS, ORDER, PAIR, Floats, Ints
from lmdbench_baselines.prize_net.network import OUTPUTS, ValueNetwork, padded
from lmdbench_baselines.prize_net.training.examples import (
    TRACE_MINUTES,
    Examples,
    examples,
    explore,
    labels,
)
from lmdbench_baselines.prize_net.training.plays import (
    Explorer,
    PrizeNetSettings,
    Sent,
    read_plays,
    training_day,
)
from lmdbench_baselines.prize_net.training.soap import Soap
from lmdbench_baselines.training.days import play
from lmdbench_baselines.training.spread import numbered_day

EARLY_UPDATES = 8
HIDDEN = 128, 64
TICKS_PER_STEP, WARM_UP_STEPS = 96, 30
USUAL_ERRORS = 2.0  # The loss grows only linearly beyond this many of a day's usual errors.
# Before it has learnt anything, the network holds an order at these weights of its inputs: a share
# of the way out, more of it when the order is due, a leg between orders, and the lateness.
FIRST_GUESS = ({1: 2.5, 5: 5.0, 6: 1.5}, {0: 1.0}, {23: 4.0, ORDER + PAIR + 2: 24.0})


class Network(nn.Sequential):
    def __init__(self) -> None:
        layers = nn.Linear(NUM_INPUTS, HIDDEN[0]), nn.ReLU(True), nn.Linear(*HIDDEN), nn.ReLU(True)
        super().__init__(*layers, nn.Linear(HIDDEN[1], OUTPUTS, bias=False))
        first, second, last = (self.get_parameter(f"{n}.weight").data for n in (0, 2, 4))
        last.zero_()
        for unit, guess in enumerate(FIRST_GUESS):  # One unit of each layer passes it on.
            first[unit] = second[unit] = 0
            for column, weight in guess.items():
                first[unit, column] = weight / 6
            second[unit, unit], last[unit, unit] = 2, 3
        for layer in 0, 2:
            self.get_parameter(f"{layer}.bias").data[:OUTPUTS] = 0

    def load_state_dict(self, state_dict: Any, *args: Any, **options: Any) -> Any:
        """Take over a stored network, whatever the width of its layers."""
        for name, array in padded(state_dict).items():
            parameter = self.get_parameter(name)
            parameter.data = torch.from_numpy(array).to(parameter)


class Memory:
    """The latest days. A checkpoint holds their trips, from which the examples are made again."""

    def __init__(self, settings: PrizeNetSettings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._played: deque[tuple[int, list[list[Sent]]]] = deque(maxlen=settings.memory)
        self._days: deque[Examples | None] = deque(maxlen=settings.memory)

    @property
    def next_number(self) -> int:
        return self._played[-1][0] + 1 if self._played else 0

    @property
    def days(self) -> list[Examples]:
        return [day for day in self._days if day]

    def add(self, number: int, plays: list[list[Sent]], found: Examples | None) -> None:
        self._played.append((number, plays))
        self._days.append(found)

    def state_dict(self) -> str:
        return msgspec.json.encode(list(self._played)).decode()

    def load_state_dict(self, text: str) -> None:
        for number, plays in read_plays(text):
            start = Simulator(training_day(self._settings, self._seed, number))
            self.add(number, plays, examples(start, plays))


class Ticks:
    """The examples of some days, from which any of their ticks can be taken together."""

    def __init__(self, days: Sequence[Examples], device: torch.device) -> None:
        self._device = device
        self._rows = [
            rows
            for day in days
            for rows in np.split(day.rows, day.counts.sum(axis=1).cumsum()[:-1])
        ]
        self._counts = np.vstack([day.counts for day in days])
        self._money = np.vstack([day.money for day in days]).astype(np.float32)
        self._fleet_weights = np.concatenate([day.fleet_weights for day in days])

    def __len__(self) -> int:
        return len(self._rows)

    def batches(self, order: Ints) -> Iterator[Ints]:
        return iter(np.array_split(order, -(-len(order) // TICKS_PER_STEP)))

    def estimate(self, network: nn.Module, ticks: Ints) -> Tensor:
        """By tick and play, the network's cost above the mean of the tick's plays."""
        counts, rows = self._counts[ticks], np.concatenate([self._rows[tick] for tick in ticks])
        owners = np.arange(counts.size).repeat(counts.ravel())
        money = self._money[ticks].repeat(counts.sum(axis=1), axis=0)
        fleet_rows = counts.cumsum() - counts.ravel()
        money[fleet_rows] *= self._fleet_weights[ticks].repeat(counts.shape[1])[:, None]
        inputs, worth, index = (torch.from_numpy(x).to(self._device) for x in (rows, money, owners))
        costs: Tensor = (network(inputs.float()) * worth).sum(dim=1)
        sums = costs.new_zeros(counts.size).index_add(0, index, costs).view(counts.shape)
        return sums - sums.mean(dim=1, keepdim=True)


class PrizeNetLearner:
    def __init__(self, settings: PrizeNetSettings, seed: int, device: torch.device) -> None:
        self.settings, self.seed, self.device = settings, seed, device
        self.network = Network().to(device)
        self.memory = Memory(settings, seed)
        self.parts = {"memory": self.memory}

    def validate(self) -> float:
        solver, settings = Explorer(ValueNetwork(self.network.state_dict()), noise=0), self.settings
        days = (
            numbered_day(settings.family, "validate", 0, n) for n in range(settings.validation_days)
        )
        return geometric_mean(play(solver, day).cost for day in days)

    def update(self, number: int, random: np.random.Generator) -> dict[str, float]:
        # While the network still changes fast, it learns sooner from fewer days.
        settings, maturity = self.settings, number / EARLY_UPDATES
        count, first = math.ceil(settings.days * min(maturity, 1)), self.memory.next_number
        network, jobs = ValueNetwork(self.network.state_dict()), min(settings.jobs, count)
        days = Parallel(jobs, batch_size=1)(
            delayed(explore)(settings, self.seed, day, network)
            for day in range(first, first + count)
        )
        for day in days:
            self.memory.add(day.number, day.plays, day.examples)
        epochs = settings.epochs * (2 if maturity < 1 else 1)
        with _one_thread():
            loss = self.fit(epochs, settings.learning_rate / max(maturity, 1), random)
        return {
            "cost": geometric_mean(sum(s.cost for s in own) for day in days for own in day.plays),
            "loss": loss,
            "worker_seconds": sum(day.cpu_seconds for day in days) if jobs > 1 else 0,
        }

    def fit(self, epochs: int, learning_rate: float, random: np.random.Generator) -> float:
        """Fit the network to the memory, with new labels for each epoch, and give the last loss."""
        days = self.memory.days
        ticks = Ticks(days, self.device)
        steps = -(-len(ticks) // TICKS_PER_STEP)
        optimiser = Soap(self.network.parameters())
        rates = iter(learning_rate * rise_and_fall(epochs * steps))
        for _ in range(epochs):
            targets, scales = (
                torch.tensor(x, device=self.device).float() for x in self.label(days, ticks)
            )
            losses = []
            for batch in ticks.batches(random.permutation(len(ticks))):
                errors = (ticks.estimate(self.network, batch) - targets[batch]) / scales[batch]
                loss = nn.functional.huber_loss(
                    errors, torch.zeros_like(errors), delta=USUAL_ERRORS
                )
                self.network.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(self.network.parameters(), 3.0)
                optimiser.step(next(rates))
                losses.append(loss.item())
        return fmean(losses)

    def label(self, days: Sequence[Examples], ticks: Ticks) -> tuple[Floats, Floats]:
        """Each tick's labels, and its day's usual error, which keeps wild days from ruling."""
        with torch.no_grad():
            batches = ticks.batches(np.arange(len(ticks)))
            estimates = torch.cat([ticks.estimate(self.network, b) for b in batches]).cpu().numpy()
        targets, scales = [], []
        by_day = np.split(estimates, np.cumsum([len(day.counts) for day in days])[:-1])
        for day, own in zip(days, by_day, strict=True):
            targets.append(
                labels(day.paid, own, self.settings.trace ** (day.minutes / TRACE_MINUTES))
            )
            usual = np.hypot(np.std(targets[-1] - own), 0.5 * day.order_cost) + 1e-6
            scales.append(np.full((len(own), 1), usual))
        return np.vstack(targets), np.vstack(scales)


def rise_and_fall(steps: int) -> Floats:
    """Each step's share of the learning rate. It starts low, until the optimiser has its axes."""
    return np.minimum(np.arange(1, steps + 1) / WARM_UP_STEPS, np.linspace(1, 0, steps + 1)[:-1])


@contextmanager
def _one_thread() -> Iterator[None]:
    """More threads would not speed up so small a network, and would change its last bits."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
