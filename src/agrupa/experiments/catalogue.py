"""The methods to compare, from their names: ours, and every clusterer of scikit-learn."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sklearn import cluster, mixture
from sklearn.base import ClusterMixin

import agrupa

DEFAULT_METHODS = ("auto", "kmeans", "fcm", "somk", "somak", "ascak", "soinak")

_OURS = ("AutoCluster", "SOMK", "SOMAK", "ASCAK", "SOINAK", "SOINN", "ASCA", "AntKMeans", "FuzzyCMeans", "SOM", "ABSOM")
_ALIASES = {"auto": "autocluster", "fcm": "fuzzycmeans"}
_USUAL_OPTIONS = {"KMeans": {"n_init": 10}}  # as in agrupa.cluster
_CALL = re.compile(r"([\w -]+?)\s*(\(.*\))?", re.DOTALL)


@dataclass(frozen=True)
class Named:
    """A method that was given by name, and so is still to be told the number of groups."""

    kind: Any
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def k_option(self) -> str | None:
        """The parameter to set. AutoCluster is left to find k, as that is its job."""
        taken = self.kind().get_params()
        name = next((name for name in ("n_clusters", "n_components") if name in taken), None)
        return None if name in self.options or self.kind is agrupa.AutoCluster else name

    @property
    def needs_k(self) -> bool:
        return self.k_option is not None and self.kind().get_params()[self.k_option] is not None

    def build(self, k: int | None) -> Any:
        told = {self.k_option: k} if self.k_option and k else {}
        return self.kind(**(_USUAL_OPTIONS.get(self.kind.__name__, {}) | told | self.options))


def list_methods(methods: Any) -> dict[str, Any]:
    """By title, each a ``Named`` or an estimator. Called before the table is read, so that a slip costs no wait."""
    if isinstance(methods, Mapping):
        titled = [(str(title), _entry(method)[1]) for title, method in methods.items()]
    else:
        given = DEFAULT_METHODS if methods is None else methods
        items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        titled = [_entry(part) for item in items for part in (_split(item) if isinstance(item, str) else [item])]
    if not titled:
        raise ValueError("There is no method to compare.")
    listed: dict[str, Any] = {}
    for title, method in titled:
        free = (title, *(f"{title} {number}" for number in range(2, len(titled) + 2)))
        listed[next(name for name in free if name not in listed)] = method
    return listed


def _split(text: str) -> list[str]:
    """At the commas outside brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == "," and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    return [part for part in parts if part.strip()]


def _entry(method: Any) -> tuple[str, Any]:
    if isinstance(method, str):
        return _parse(method.strip())
    if isinstance(method, type):
        raise ValueError(f"Give an instance, such as {method.__name__}(), or a name; not the class itself.")
    if not hasattr(method, "get_params") or not (hasattr(method, "fit_predict") or hasattr(method, "predict")):
        raise ValueError(
            f"{method!r} is not a scikit-learn clusterer: it needs get_params, and fit_predict or predict."
        )
    return type(method).__name__, method


def _parse(text: str) -> tuple[str, Named]:
    """A name, perhaps with options as in ``DBSCAN(eps=0.3)``. They are read as literals, and never run."""
    theirs = [kind for kind in vars(cluster).values() if isinstance(kind, type) and issubclass(kind, ClusterMixin)]
    theirs += [mixture.GaussianMixture, mixture.BayesianGaussianMixture]
    theirs.remove(cluster.FeatureAgglomeration)  # it groups columns
    kinds = {kind.__name__.lower(): kind for kind in [*(getattr(agrupa, name) for name in _OURS), *theirs]}
    call = _CALL.fullmatch(text)
    key = re.sub(r"[ _-]", "", call[1].lower()) if call else ""
    kind = kinds.get(_ALIASES.get(key, key))
    if call is None or kind is None:
        names = ", ".join(kind.__name__ for kind in kinds.values())
        raise ValueError(f"There is no method {text!r}; the methods are {names}.")
    try:
        given: Any = ast.parse(f"method{call[2] or '()'}", mode="eval").body
        if given.args or not isinstance(given.func, ast.Name):
            raise ValueError
        options = {option.arg: ast.literal_eval(option.value) for option in given.keywords}
    except AttributeError, SyntaxError, TypeError, ValueError:
        example = "DBSCAN(eps=0.3, metric='cityblock')"
        raise ValueError(f"The options in {text!r} must be names with plain values, as in {example}.") from None
    taken = kind().get_params(deep=False)
    if unknown := [name for name in options if name not in taken]:
        raise ValueError(f"{kind.__name__} has no option {unknown[0]!r}; it takes {', '.join(taken)}.")
    return kind.__name__ + (call[2] if options else ""), Named(kind, options)
