"""What a target is: the forms of ops that it takes, which of them may meet, and its format."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from importlib import import_module
from types import MappingProxyType
from typing import NamedTuple

from pirls.formats.form import Form
from pirls.formats.written import Unfaithful, Written
from pirls.ir.program import Program
from pirls.targets.domains import ABSENT, ANY, KNOWN, Condition, Domain, Test
from pirls.targets.known import Target
from pirls.targets.neighbours import Neighbours
from pirls.targets.rewrites.dtypes import carrier
from pirls.targets.rewriting import Rewrite, rewrites
from pirls.transform.editor import Editor

CUT = "cut the model before it, with `pirls edit --outputs`"
_SAID_BY_TYPES = ("dtype", "name", "place")


class Takes(NamedTuple):
    """The forms of one op. An attribute without a domain, or an optional operand, is not taken."""

    dtypes: Sequence[str] | None = None  # None for an op that only hands values on
    ranks: Sequence[int] | None = None
    domains: Mapping[str, Domain] = MappingProxyType({})
    conditions: tuple[Condition, ...] = ()
    results: int | None = 1  # how many of the first may be used; None is all


class Fault(NamedTuple):
    refusal: Unfaithful
    rewrite: Rewrite | None = None  # tried before the op's usual one
    condition: Condition | None = None
    last_resort: Rewrite | None = None


class Forms:
    """A table of the forms that have been shown to work. It judges the ops that it `covers`."""

    def __init__(
        self,
        base: "Forms | None" = None,
        covers: Callable[[Form], bool] = lambda form: True,
        last_resort: Rewrite | None = None,
    ) -> None:
        """`base` has the forms that the format can say. None of its ops is taken until `take` names it."""
        self.taken: dict[str, Takes] = {}
        self.covers = covers
        self._base, self._last_resort = base, last_resort

    def take(
        self,
        names: str,
        dtypes: str = "",
        ranks: Sequence[int] | None = None,
        /,
        results: int | None = 0,
        **domains: Domain,
    ) -> None:
        """Declares ops, or says more of some that are declared. What is not given stays as it was."""
        for name in names.split():
            old = self.taken.get(name) or (self._base.taken[name] if self._base else Takes())
            self.taken[name] = Takes(
                dtypes.split() or old.dtypes,
                old.ranks if ranks is None else ranks,
                {**old.domains, **domains},
                old.conditions,
                old.results if results == 0 else results,
            )

    def demand(self, names: str, *conditions: Condition, **domains: Domain) -> None:
        """Narrows ops that are declared."""
        for name in names.split():
            old = self.taken[name]
            self.taken[name] = old._replace(
                domains={**old.domains, **domains}, conditions=old.conditions + conditions
            )

    def require(
        self,
        names: str,
        argument: str,
        fault: str,
        holds: Test,
        rewrite: Rewrite | None = None,
        cure: str = "",
    ) -> None:
        """Demands a condition that only these ops have."""
        self.demand(names, Condition(argument, fault, holds, rewrite, cure))

    def mend(
        self, names: str, argument: str, fault: str, rewrite: Rewrite, unless: Test = lambda form: False
    ) -> None:
        """Demands a rewrite that keeps the op, and puts others around it."""
        self.demand(names, Condition(argument, fault, unless, rewrite, is_cured_unseen=True))

    def fault(self, form: Form, cured: Collection[Condition] = ()) -> Fault | None:
        found = next(self._faults(form, cured), None) if self.covers(form) else None
        return found and found._replace(last_resort=self._last_resort)

    def _faults(self, form: Form, cured: Collection[Condition]) -> Iterator[Fault]:
        takes = self.taken.get(form.name)
        if takes is None:
            which = " for these shapes and attributes" if rewrites.get(form.op.name) else ""
            yield Fault(Unfaithful(f"has no form there that is known to work{which}", cure=CUT))
            return
        data = next((port.name for port in form.signature.operands), "")
        if takes.dtypes is not None and form.dtype not in takes.dtypes:
            message = f"works on {form.dtype or 'what is no dense tensor'}"
            cure = f"export it for {' or '.join(takes.dtypes)}"
            yield Fault(Unfaithful(message, data, cure), carrier(form, takes.dtypes))
        if takes.ranks is not None and form.rank not in takes.ranks:
            cure = f"reshape it to {' or '.join(map(str, takes.ranks))}"
            yield Fault(Unfaithful(f"works on a tensor of {form.rank} dims", data, cure))
        for port, result in [*zip(form.signature.results, form.op.results, strict=False)][takes.results :]:
            if takes.results and result.uses:
                yield Fault(Unfaithful(f"gives its `{port.name}` to other ops", cure=CUT))
        for name, domain in _domains_of(form, takes):
            if refusal := domain.refusal(form, name):
                yield Fault(refusal)
        for condition in takes.conditions:
            if condition not in cured and not condition.holds(form):
                refusal = Unfaithful(condition.fault, condition.argument, condition.cure or CUT)
                yield Fault(refusal, condition.rewrite, condition)


def _domains_of(form: Form, takes: Takes) -> Iterator[tuple[str, Domain]]:
    for port in form.signature.operands:
        default = ABSENT if port.optional else KNOWN if port.constant else ANY
        if (domain := takes.domains.get(port.name, default)) is not ANY:
            yield port.name, domain
    for spec in form.signature.attributes:
        default = ANY if spec.name in _SAID_BY_TYPES else ABSENT
        if (domain := takes.domains.get(spec.name, default)) is not ANY:
            yield spec.name, domain


class Support(NamedTuple):
    forms: Sequence[Forms]  # an op must pass each
    write: Callable[[Program], Written]
    neighbours: Neighbours | None = None  # None if all may meet
    preparations: Sequence[Callable[[Editor], None]] = ()
    needs_weights_file: bool = False  # even for a model without parameters

    def fault(self, form: Form, cured: Collection[Condition] = ()) -> Fault | None:
        return next(filter(None, (forms.fault(form, cured) for forms in self.forms)), None)


def support_of(target: Target) -> Support:
    module = import_module(f"pirls.targets.{target.name}")
    support: Support = module.support(target.opset) if target.opset else module.SUPPORT
    return support
