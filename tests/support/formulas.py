"""The difficulty formulas written out directly, in arithmetic that needs no care."""

import mpmath as mp

DIGITS = 400


def frequency(m, r, delta, whole):
    k = (mp.sqrt((m - 1) ** 2 + 4 * (2 * mp.pi * r / delta) ** 2) - (m - 1)) / 2
    return mp.floor(k) if whole else k


def harmonics(m, k):
    return mp.binomial(m + k, m) + mp.binomial(m + k - 1, m)


def bits_of(count, ratio):
    return count * mp.log(ratio, 2) if count > 0 and ratio > 1 else mp.mpf(0)


def general(n, m, r, delta, d, z, b, error, whole, z_in_c, w=None):
    k = frequency(m, r, delta, whole)
    if k == 0:
        return mp.mpf(0)
    volume = 2 * (z if z_in_c else 1) * mp.pi ** ((m + 1) / 2) / mp.gamma((m + 1) / 2)
    w = w or r * mp.sqrt(m / 6) * (volume / n) ** (1 / m)
    return bits_of(2 * d * z * harmonics(m, k) - n * d, b * mp.sqrt(z) * d * k * w / (r * error))


def numbers(record):
    return {key: mp.mpf(value) for key, value in record.items() if type(value) in (int, float)}


def whole(dimension):
    return max(mp.mpf(1), mp.floor(dimension + 0.5))


def task_bits(record):
    p, kind, convention = numbers(record), record["kind"], record["convention"]
    n, m, delta, w = p["rows"], whole(p["dimension"]), p["margin"], p.get("wasserstein")
    error = p["error"] - p.get("train_error", 0)
    if kind == "control":
        m, d = m * p["observations"], p["outputs"]
        modes = (2 * mp.pi / delta) ** m * mp.pi ** (m / 2) / mp.gamma(m / 2 + 1)
        w = w or 2 * mp.pi * mp.sqrt(m / 6) / n ** (1 / m)
        return bits_of(d * (2 * modes - n), 2 * mp.pi * d * w / (delta * error))
    r, style = p["radius"], (convention != "script", convention != "paper")
    if kind == "classification":
        d, z, b = p["classes"] - (convention != "equation"), p["classes"], 1
    elif kind == "general":
        d, z, b = p["outputs"], p["manifolds"], p["bound"]
    else:
        m0, pairs = whole(p["group_dimension"]), p["ways"] * (p["ways"] - 1)
        d, z, b = 2 * pairs * harmonics(m0, frequency(m0, r, delta, style[0])), 1, mp.sqrt(pairs)
        examples = p["ways"] * p["shots"]
        m, r = m + (examples - 1) * m0, r * mp.sqrt(examples)
    return general(n, m, r, delta, d, z, b, error, *style, w)


def log10(bits):
    return float(mp.log10(bits)) if bits > 0 else None


def log10_bits(record, **changes):
    """None at 0 bits, as in the program's JSON."""
    with mp.workdps(DIGITS):
        return log10(task_bits({**record, **changes}))


def combination(first, second, convention):
    def distracted(p, q):
        printed = convention == "equation"
        return general(
            p["rows"] * q["rows"],
            whole(p["dimension"]) + whole(q["dimension"]),
            mp.hypot(p["radius"], q["radius"]),
            p["margin"],
            p["classes"],
            p["classes"] * q["classes"],
            mp.sqrt(2) if printed else 1,
            p["error"],
            printed,
            convention != "paper",
        )

    with mp.workdps(60):
        p, q = numbers(first), numbers(second)
        one, other = distracted(p, q), distracted(q, p)
        lower = min(one, other) - mp.log(1 + 2 ** -min(abs(one - other), 1000), 2)
        return log10(lower), log10(one + other)
