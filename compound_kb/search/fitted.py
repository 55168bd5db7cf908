"""The two small logistic models, for the gate and for recall. Scripts in `tools/` fit their weights."""

from __future__ import annotations

import json
import math
import os
from functools import cache

FILE = os.path.join(os.path.dirname(__file__), "weights.json")


class Logistic:
    def __init__(self, intercept: float, weights: dict[str, float], thresholds: dict[str, float]) -> None:
        self.intercept, self.weights, self.thresholds = intercept, weights, thresholds

    def chance(self, features: dict[str, float]) -> float:
        evidence = self.intercept + sum(weight * features[name] for name, weight in self.weights.items())
        return (1 + math.tanh(evidence / 2)) / 2


@cache
def load(name: str) -> Logistic:
    with open(FILE, encoding="utf-8") as file:
        return Logistic(**json.load(file)[name])
