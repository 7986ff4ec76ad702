"""The runs that a study asks for, each once."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from renewnat.config.comparisons import Variant
from renewnat.config.decoding import Decoding
from renewnat.config.external import External
from renewnat.config.ids import identify
from renewnat.config.manifest import BASELINE, PRETRAINED, TEACHER, Row
from renewnat.config.methods import BASE_MODELS
from renewnat.config.old_formats import ONCE_IN_IDS
from renewnat.config.presets import Floor, Preset
from renewnat.config.pretrained import AnyRun, PretrainedRun
from renewnat.config.runs import Direction, Run
from renewnat.config.sweeps import Values, short_hash
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.runtime.model_folder import WEIGHTS_FILE, ModelConfig
from renewnat.study import layout
from renewnat.study.earlier import is_stored
from renewnat.study.recipes import UNUSED, Recipe, StoredParent
from renewnat.study.texts import Distillation, Texts

Tried = Mapping[str, Values]  # one candidate of each sweep, by its variant's name


class Named(NamedTuple):
    """What a table means by a row's name."""

    label: str
    recipe: Recipe
    decoding: Decoding = Decoding()


class Grid:
    def __init__(self, config: Config, put_aside: Collection[str] = ()) -> None:
        """`put_aside` has the ids of runs that `renewnat retrain` is about to mark."""
        self.config, self.texts, self._put_aside = config, Texts(config), put_aside
        self.runs: dict[str, Run] = {}  # by id
        self.pretrained: dict[str, PretrainedRun] = {}  # by the direction's name
        self.parent_weights: dict[str, Path] = {}
        self.externals: dict[str, External] = {}  # by name
        self.sweeps: dict[str, list[Row]] = {}  # each after any that it starts from

    def preset(self, direction: Direction) -> Preset:
        return self.config.presets[self.config.corpora[direction.corpus].preset]

    def floor(self, direction: Direction) -> Floor:
        """A teacher with a share of its budget or text cannot be held to that of the whole."""
        config, floor = self.config, self.preset(direction).teacher.floor(direction.name)
        is_shortened = config.scale < 1 or config.sample
        if config.rehearsal or (is_shortened and direction.name not in config.pretrained):
            return floor.but(bleu=0)
        return floor

    def teacher(self, direction: Direction) -> AnyRun:
        name = direction.name
        if not (given := self.config.pretrained.get(name)):
            return self.seeded(direction, self.named_row(direction, "teacher").recipe)[0]
        if name not in self.pretrained:
            if given.is_checkpoint and not given.dictionaries:
                data_bin = self.config.corpora[direction.corpus].data_bin
                given = given.but(dictionaries=data_bin or Path(given.model).parent)
            identity = tuple(given.identity(f"pretrained.{name}", direction.text.languages))
            teacher = PretrainedRun(direction=direction, pretrained=given, identity=identity)
            dataset = self.texts.dataset(direction, self.texts.distilled_by(teacher), None)
            self.pretrained[name] = teacher.but(dataset_id=dataset.id)
        return self.pretrained[name]

    def baseline(self, direction: Direction) -> list[Run]:
        return self.seeded(direction, self.named_row(direction, "transformer").recipe)

    def nat(
        self,
        direction: Direction,
        base_model: str,
        raw: bool = False,
        seeds: tuple[int, ...] | None = None,
        **shape: Any,
    ) -> list[Run]:
        """What is not given, of N, K and the strategy, comes from the preset."""
        recipe = Recipe.of(self.preset(direction).nat, base_model).shaped(**shape)
        return self.seeded(direction, replace(recipe, raw=raw, seeds=seeds))

    def seeded(self, direction: Direction, recipe: Recipe) -> list[Run]:
        """A run for each seed. One teacher serves them all."""
        seeds = recipe.seeds or self.config.seeds
        if recipe.role == "teacher":
            seeds = seeds[:1]
        return [self._run(direction, recipe, seed) for seed in seeds]

    def external(self, direction: Direction, name: str) -> list[External]:
        """A variant's files of translations, one for each seed."""
        variant, key = self.config.variants[name], f"variants.{name}.translations"
        files = variant.translations or ()
        if isinstance(files, dict):
            if direction.name not in files:
                raise RenewNATError(f"{key}: give a file for {direction.name} too.")
            files = files[direction.name]
        elif any(e.variant == name and e.direction != direction for e in self.externals.values()):
            raise RenewNATError(f"{key}: give one for each direction: {{{direction.name}: FILE}}.")
        found = []
        for seed, file in enumerate(files, start=1):
            system = External(
                direction=direction,
                variant=name,
                seed=seed,
                sha256=self.texts.file_hash(file, key),
                tokenized=variant.tokenized,
                file=file,
            )
            found.append(self.externals.setdefault(system.name, system))
        return found

    def swept_on_the_way_to(self, name: str) -> list[str]:
        """The variants with a sweep that a row starts from, the earliest first, and the row."""
        chain: list[str] = []
        while name in self.config.variants and name not in chain:
            chain.insert(0, name)
            name = self.config.variants[name].like or self.config.variants[name].parent or ""
        return [name for name in chain if self.config.variants[name].sweep]

    def named_row(
        self, direction: Direction, name: str, tried: Tried | None = None, via: tuple[str, ...] = ()
    ) -> Named:
        preset = self.preset(direction)
        if name in self.config.variants:
            return self._variant(direction, name, tried or {}, via)
        if name == "teacher":
            model = preset.teacher
            label = PRETRAINED if direction.name in self.config.pretrained else TEACHER
            return Named(label, Recipe("teacher", model.network, model.training, raw=True))
        if name == "transformer":
            return Named(BASELINE, Recipe("baseline", **dict(preset.baseline)))
        base = name.removesuffix("+renewnat")
        label, recipe = BASE_MODELS[base].label, Recipe.of(preset.nat, base)
        return (
            Named(label, recipe.shaped(k=0))
            if base == name
            else Named(f"{label} + RenewNAT", recipe)
        )

    def _variant(
        self, direction: Direction, name: str, tried: Tried, via: tuple[str, ...]
    ) -> Named:
        variant, key = self.config.variants[name], f"variants.{name}"
        if variant.translations:
            raise RenewNATError(f"variants.{via[-1]}: {name} is only translations, and no start.")
        if name in via:
            raise RenewNATError(f"{key} starts from itself: {' → '.join([*via, name])}.")
        if variant.sweep:
            variant = variant.candidate(tried[name], f"{key}.sweep")
        origin, decoding = variant.like or variant.parent or "transformer", Decoding()
        if variant.base_model in BASE_MODELS:
            start = Recipe.of(self.preset(direction).nat, variant.base_model)
        elif origin in (*self.config.models(), *self.config.variants):
            _, start, decoding = self.named_row(direction, origin, tried, (*via, name))
            parent: Recipe | StoredParent = start
        else:
            start, parent = self._stored(direction, Path(origin).expanduser(), f"{key}.parent")

        recipe = start.overridden(variant, key)
        if recipe.training.batch_tokens <= direction.max_length:
            raise RenewNATError(
                f"{key}.training.batch_tokens: make it over {direction.max_length}."
            )
        if not recipe.training.updates:
            _check_untrained(variant, recipe, key)
        if variant.raw is not None:
            recipe = replace(recipe, raw=variant.raw)
        if variant.seeds:
            recipe = replace(recipe, seeds=variant.seeds)
        if variant.parent:
            if variant.vocabulary and isinstance(parent, Recipe):
                raise RenewNATError(f"{key}: a row as a parent gives the vocabulary. Leave it out.")
            _check_heir(recipe, start, key)
            recipe = replace(recipe, parent=parent)
        if variant.vocabulary:
            try:
                recipe = replace(
                    recipe, vocabulary=self.texts.vocabulary(direction, variant.vocabulary)
                )
            except RenewNATError as error:
                raise RenewNATError(f"{key}.vocabulary: {error}") from None
        changed = start.role == "teacher" and recipe != start
        if changed and direction.name in self.config.pretrained:
            raise RenewNATError(f"{key}: of a pretrained teacher, only the decoding can change.")
        if not recipe.is_named_like(start):
            recipe = replace(recipe, variant=self._name_in_runs(name, tried))
        if recipe.role == "teacher" and recipe != start:
            recipe = replace(recipe, role="baseline")
        return Named(variant.label or name, recipe, variant.decoding.over(decoding))

    def _name_in_runs(self, name: str, tried: Tried) -> str:
        """Candidates that differ in more than their decoding need names of their own."""
        trained = {}
        for swept in self.swept_on_the_way_to(name):
            for path, value in tried[swept].items():
                if not path.startswith("decoding."):
                    trained[f"{swept}.{path}"] = value
        return f"{name}-{short_hash(trained)}" if trained else name

    def _stored(self, direction: Direction, folder: Path, key: str) -> tuple[Recipe, StoredParent]:
        """A model as a parent. Its training settings are the preset's."""
        try:
            model = ModelConfig.load(folder)
            model.read(folder, WEIGHTS_FILE)
        except RenewNATError as error:
            raise RenewNATError(f"{key} is no row's name, and {error}") from None
        if model.text.but(tokenizer=None) != direction.text.raw().but(tokenizer=None):
            raise RenewNATError(
                f"{key}: {folder} is for {model.text.source}-{model.text.target} with "
                f"{model.text.subwords}. Give {direction.name} the same languages, kind of "
                "subwords and moses settings."
            )
        built = model.architecture
        recipe = Recipe.of(self.preset(direction).nat, built.base_model)
        recipe = replace(recipe, network=built.network, settings=built.settings)
        id_ = identify("model", model.sha256[WEIGHTS_FILE])
        parent = StoredParent(id_, folder / WEIGHTS_FILE, model.decoding)
        return replace(recipe, vocabulary=self.texts.vocabulary(direction, folder)), parent

    def _distilled_parts(self, direction: Direction, recipe: Recipe) -> tuple[Distillation, ...]:
        if recipe.raw:
            return ()
        if given := self.texts.given(direction):
            return given
        if isinstance(recipe.parent, StoredParent) and not recipe.training.updates:
            return ()  # a stored model that stays as it is needs no teacher
        return self.texts.distilled_by(self.teacher(direction))

    def _run(self, direction: Direction, recipe: Recipe, seed: int) -> Run:
        parent, parts = recipe.parent, self._distilled_parts(direction, recipe)
        if isinstance(parent, Recipe):
            id_ = self._run(direction, parent, seed).id
            parent = StoredParent(id_, layout.RunFiles(id_).average)
        if parts and not parent and self.config.distillation.inherit:
            parent = _teacher_as_parent(parts[0].teacher, recipe)
        if parent:
            self.parent_weights[parent.id] = parent.weights
        fields: dict[str, Any] = {
            "direction": direction,
            "dataset_id": self.texts.dataset(direction, parts, recipe.vocabulary).id,
            "distilled": bool(parts),
            "protects": bool(parts and self.config.stand_in_share(direction.corpus)),
            "tidies": bool(parts and self.config.distillation.noise),
            "role": recipe.role,
            "seed": self.preset(direction).teacher.seed if recipe.role == "teacher" else seed,
            "parent": parent and parent.id,
            "variant": recipe.variant,
            "code": recipe.code(),
        }
        if parent and parent.decoding and not recipe.training.updates:
            fields |= {"protects": parent.decoding.protect, "tidies": parent.decoding.tidy}
        training = recipe.training.scaled(self.config.scale)
        if self.config.rehearsal:
            training = training.cut_to(self.config.rehearsal.updates)
        recipe = replace(recipe, training=training)
        run = Run(**fields, **recipe.used(UNUSED))
        if not is_stored(run):  # under the id that the first release gave it
            run = Run(**fields, **recipe.used(UNUSED | ONCE_IN_IDS))
        while run.id in self._put_aside or layout.RunFiles(run.id).is_put_aside:
            run = run.but(attempt=run.attempt + 1)
        return self.runs.setdefault(run.id, run)


def _teacher_as_parent(teacher: AnyRun | None, student: Recipe) -> StoredParent | None:
    """None where the student cannot be cut out of it."""
    if not isinstance(teacher, Run) or student.vocabulary:
        return None
    ours, theirs = student.network, teacher.network
    if ours.width > theirs.width or ours.feed_forward > theirs.feed_forward:
        return None
    if ours.norm != theirs.norm:
        return None
    if getattr(ours, "form", None) == "authors":  # it lacks the teacher's scale on the embeddings
        return None
    return StoredParent(teacher.id, layout.RunFiles(teacher.id).average)


def _check_untrained(variant: Variant, recipe: Recipe, key: str) -> None:
    """A row that inherited 0 updates would silently equal its parent."""
    if variant.parent:
        is_meant = recipe.role == "nat" and variant.training.keys() == {"updates"}
    else:
        is_meant = not variant.changes_training
    if not is_meant:
        raise RenewNATError(
            f"{key}.training: give it updates. 0 is only for a NAT row that is its parent, with no "
            "other change to its training."
        )


def _check_heir(child: Recipe, parent: Recipe, key: str) -> None:
    """Before any training: every weight of the parent's needs its place."""

    def sizes(recipe: Recipe) -> dict[str, int]:
        network, k = recipe.network, getattr(recipe.network, "renew_layers", 0)
        layers = {"decoder_layers - renew_layers": network.decoder_layers - k, "renew_layers": k}
        return layers | {"encoder_layers": network.encoder_layers}

    fixed = "width", "feed_forward", "heads", "norm", "form", "max_length_offset"
    for name in fixed:
        if getattr(child.network, name, None) != getattr(parent.network, name, None):
            raise RenewNATError(f"{key}.network: {name} must stay its parent's.")
    for name, size in sizes(parent).items():
        if sizes(child)[name] < size:
            raise RenewNATError(f"{key}.network: make {name} at least its parent's, {size}.")
