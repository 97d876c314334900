"""EBEN 4.6 written down rule by rule, with the design built and every score carried: slow, and easy to check."""

from itertools import combinations

import numpy as np

NONE, ADD, REESTIMATE, DELETE = range(4)


class PlainFit:
    def __init__(self, x, y, alpha, lam, pairs):
        self.terms = [(k, k) for k in range(x.shape[1])] + (list(combinations(range(x.shape[1]), 2)) if pairs else [])
        design = np.column_stack([x[:, i] if i == j else x[:, i] * x[:, j] for i, j in self.terms])
        self.norms = np.linalg.norm(design, axis=0)
        self.norms[self.norms == 0] = 1
        self.z, self.y, self.n, self.var_y = design / self.norms, y, len(y), y.var(ddof=1)
        # Equal columns have equal scores in exact arithmetic, but BLAS may round them differently.
        self.twin = (np.abs(self.z.T @ self.z) + np.eye(len(self.terms)) > 1 - 1e-13).argmax(axis=1)
        self.l1, self.l2, self.pairs = alpha * lam, (1 - alpha) * lam, pairs
        self.fraction, self.least_gain, self.tolerance = (0.99, 0.01, 0.1) if pairs else (0.9, 0.001, 0.001)
        self.tau = 1 / (0.1 * max(self.var_y**0.5, 1e-6)) ** 2 if pairs else 1 / (0.01 * self.var_y + 1e-10)
        self.b, self.v, self.last_slot = y.mean(), 1e10, 0
        p, d = self.tau * self.z[:, 0] @ self.z[:, 0], self.tau * self.z[:, 0] @ (y - self.b)
        with np.errstate(all="ignore"):
            first, cap = p * p / (d * d - p), 1000.0 if pairs else 100.0
            self.slots, self.a = [0], np.array([first if 0 <= first <= cap else cap])
            self.sigma = np.array([[1 / (p + self.a[0])]])
            self.passes()

    @property
    def phi(self):
        return self.z[:, self.slots]

    def passes(self):
        previous = 0.0
        for number in range(1, 101):
            self.t, self.gamma = self.y - self.b, np.zeros(len(self.slots))
            self.refresh()
            self.rounds(first=number == 1)
            row = self.tau - self.tau**2 * self.phi.sum(axis=0) @ self.sigma @ self.phi.T
            self.b = row @ self.y / (row.sum() + (0 if self.pairs else 1e-10))
            self.v = 1 / (self.tau + 1e-10)
            if abs(self.a.sum() - previous) / len(self.slots) <= 1e-8 or self.v < 0.01 * self.var_y:
                return
            previous = self.a.sum()

    def refresh(self):
        self.mu = self.tau * self.sigma @ (self.phi.T @ self.t)
        g = self.phi.T @ self.z
        self.S = self.tau - self.tau**2 * (g * (self.sigma @ g)).sum(axis=0)
        self.Q = self.tau * self.z.T @ (self.t - self.phi @ self.mu)
        self.gamma[1:] = (1 - self.a * np.diag(self.sigma))[1:]

    def proposals(self):
        self.S, self.Q = self.S[self.twin], np.copysign(self.Q[self.twin], self.Q)
        s, q, current = self.S.copy(), self.Q.copy(), np.full(len(self.S), np.nan)
        active = np.isin(np.arange(len(s)), self.slots)
        s[self.slots] = self.a * self.S[self.slots] / (self.a - self.S[self.slots])
        q[self.slots] = self.a * self.Q[self.slots] / (self.a - self.S[self.slots])
        current[self.slots] = self.a - self.l2
        u = s + self.l2

        def objective(r):
            return 0.5 * (np.log(r / (r + u)) + q * q / (r + u)) - self.l1 / r

        a, h, c = u - q * q + 2 * self.l1, u * (u + 4 * self.l1), 2 * self.l1 * u * u
        viable = (a < 0) & (h * h - 4 * a * c > 0)
        r = (h + np.sqrt(h * h - 4 * a * c)) / (-2 * a)
        useful = viable & (objective(r) > 0)
        cases = [~active & useful, active & useful, active & ~viable & (len(self.slots) > 1)]
        gain = np.select(cases, [objective(r), objective(r) - objective(current), -objective(current)])
        return np.select(cases, [ADD, REESTIMATE, DELETE]), np.where(np.isnan(gain), 0, gain), r + self.l2

    def rounds(self, first):
        limit, settled, purge_pending, barred = 10 if first else 100, False, first, []
        for number in range(1, limit + 2):
            move, gain, proposed = self.proposals()
            move[barred], gain[barred] = NONE, 0
            size, can_add, can_delete = len(self.slots), (move == ADD).any(), (move == DELETE).any()
            crowded = size > 100 or self.v <= 0.1 * self.var_y or (not self.pairs and size >= self.n)
            if not self.pairs and size < 10 and can_add and not crowded:
                gain[move != ADD] = 0
            if crowded and can_delete:
                gain[move != DELETE] = 0
            if not self.pairs and not can_add and self.v >= 0.95 * self.var_y:
                gain[move == DELETE] = 0

            if settled and purge_pending and size > 1:
                block, settled, purge_pending = [0], False, False
                slot = self.slots.index(0) if 0 in self.slots else self.last_slot
                if slot < size:
                    barred = [] if self.slots[slot] == 0 else [self.slots[slot]]
                    self.delete(slot)
            else:
                best = gain.argmax()
                threshold = max(gain[best] * (self.fraction if move[best] == ADD else 1), self.least_gain)
                block = np.flatnonzero(gain >= threshold)[: 1 if move[best] == DELETE else None]
                settled = True
                for k in block:
                    settled = not self.apply(k, move[k], proposed[k], can_delete)

            if settled or number <= 10 or number % 5 == 0 or len(block) > 1:
                self.update_noise(settled)
            if (settled and not purge_pending) or (number == limit and len(self.slots) == 1):
                return
            settled = settled or number == limit

    def apply(self, k, move, precision, can_delete):
        if move == ADD:
            self.add(k, precision)
            return True
        m = self.last_slot = self.slots.index(k)
        if move == DELETE:
            self.delete(m)
        elif abs(np.log(precision) - np.log(self.a[m])) <= self.tolerance and not can_delete:
            return False
        else:
            self.shrink(m, 1 / (self.sigma[m, m] + 1 / (precision - self.a[m])), self.mu[m])
            self.a[m] = precision
            self.gamma = 1 - self.a * np.diag(self.sigma)
        return True

    def add(self, k, precision):
        x = self.tau * self.sigma @ (self.phi.T @ self.z[:, k])
        omega = 1 / (precision + self.S[k])
        nu = omega * self.Q[k]
        e = self.tau * self.z.T @ (self.z[:, k] - self.phi @ x)
        self.sigma = np.pad(self.sigma, (0, 1)) + omega * np.outer([*x, -1], [*x, -1])
        self.mu = np.append(self.mu - nu * x, nu)
        self.S, self.Q = self.S - omega * e * e, self.Q - nu * e
        self.slots, self.a = [*self.slots, int(k)], np.append(self.a, precision)
        self.gamma = 1 - self.a * np.diag(self.sigma)

    def shrink(self, m, kappa, mean):
        column = self.sigma[:, m]
        e = self.tau * self.z.T @ (self.phi @ column)
        self.mu = self.mu - kappa * mean * column
        self.sigma = self.sigma - kappa * np.outer(column, column)
        self.S, self.Q = self.S + kappa * e * e, self.Q + kappa * mean * e

    def delete(self, m):
        self.shrink(m, 1 / self.sigma[m, m], np.trunc(self.mu[m]))
        order = list(range(len(self.slots)))
        order[m] = order[-1]
        order.pop()
        self.slots, self.a, self.mu = [self.slots[k] for k in order], self.a[order], self.mu[order]
        self.sigma = self.sigma[np.ix_(order, order)]
        self.gamma = 1 - self.a * np.diag(self.sigma)

    def update_noise(self, settled):
        old, residual = self.tau, self.t - self.phi @ self.mu
        self.tau = min((self.n - self.gamma.sum()) / (residual @ residual), 1e6 / self.var_y)
        if abs(np.log(self.tau) - np.log(old)) > 1e-6:
            self.sigma = np.linalg.inv(self.tau * self.phi.T @ self.phi + np.diag(self.a))
            self.mu = self.tau * self.sigma @ (self.phi.T @ self.t)
            if not settled:
                self.refresh()

    def effects(self):
        """(i, j) -> (beta, variance), in the order of the candidates."""
        return {
            self.terms[k]: (self.mu[m] / self.norms[k], self.sigma[m, m] / self.norms[k] ** 2)
            for k, m in sorted((k, m) for m, k in enumerate(self.slots))
        }
