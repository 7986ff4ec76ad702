"""A system is a run and a way of decoding it. These are the ways that every run gets, by name."""

from renewnat.config.decoding import Decoding, DecodingSettings
from renewnat.config.methods import BASE_MODELS
from renewnat.config.pretrained import AnyRun, PretrainedRun, has_own_subwords
from renewnat.config.runs import Run
from renewnat.errors import RenewNATError
from renewnat.study.grid import Grid


def ranking_teacher(grid: Grid, run: Run) -> AnyRun | None:
    """It can rank a student's candidates if they share a vocabulary."""
    dataset = grid.texts.datasets[run.dataset_id]
    teacher = dataset.teacher
    if dataset.parts and run.direction.name in grid.config.pretrained:
        teacher = grid.teacher(run.direction)  # also if the user gave the distilled text
    if not teacher or has_own_subwords(teacher) or dataset.vocabulary:
        return None
    return teacher


def transformer_systems(sweeps: DecodingSettings) -> dict[str, Decoding]:
    """Only the first is scored. Table 1's timing has all."""
    return {
        "beam": Decoding(beam=sweeps.beam),
        "ct2-beam": Decoding(beam=sweeps.beam, engine="ctranslate2"),
        "ct2-greedy": Decoding(beam=1, engine="ctranslate2"),
    }


def nat_systems(npd: Decoding | None, renews: bool) -> dict[str, Decoding]:
    systems = {"torch": Decoding()}
    systems |= {"torch-npd": npd} if npd else {}
    return systems | ({"torch-draft": Decoding(passes=0)} if renews else {})


def deployed_systems(grid: Grid, run: Run) -> dict[str, Decoding]:
    """Those of its model folder, which only the card shows."""
    if not run.base_model:
        return {"ct2-beam": transformer_systems(grid.config.decoding)["ct2-beam"]}
    if not BASE_MODELS[run.base_model].native_network:
        return {"torch-shortlist": Decoding(shortlist=True)}
    systems = {"native": Decoding(engine="native")}
    if npd := usual_systems(grid, run).get("torch-npd"):
        systems["native-npd"] = npd.but(engine="native")
    return systems | {"native-shortlist": Decoding(engine="native", shortlist=True)}


def usual_systems(grid: Grid, run: AnyRun) -> dict[str, Decoding]:
    """The first is the run's plain one."""
    sweeps = grid.config.decoding
    if has_own_subwords(run):
        return {"beam": transformer_systems(sweeps)["ct2-beam"]}
    if isinstance(run, PretrainedRun) or run.role != "nat":
        return {"beam": transformer_systems(sweeps)["beam"]}
    ranker = sweeps.ranker if ranking_teacher(grid, run) else "model"
    npd = Decoding(length_beam=sweeps.length_beam, ranker=ranker)
    return nat_systems(npd if run.has_npd else None, run.renews)


def check(grid: Grid, run: AnyRun, decoding: Decoding) -> None:
    """Refuses, before any training, a way of decoding that the run will not follow."""
    if isinstance(run, PretrainedRun):
        engine = usual_systems(grid, run)["beam"].engine
        allowed, takes = {"beam", "engine"}, "a beam"
        if run.pretrained.is_checkpoint:
            allowed, takes = allowed | {"rule", "rule_options"}, "a beam and a rule"
        given = decoding.given()
        if given.keys() - allowed or given.get("engine", engine) != engine:
            raise RenewNATError(f"A pretrained teacher runs on {engine}, and takes only {takes}.")
        return decoding.check_rule(can_renew=False)
    if decoding.protect:
        run.direction.text.check_protecting()
    if run.role != "nat":
        return run.transformer(vocabulary_size=1).check(decoding)
    if decoding.ranker == "teacher" and not ranking_teacher(grid, run):
        raise RenewNATError("No teacher with this run's vocabulary can rank.")
    if decoding.length == "oracle" and decoding.length_beam > 1:
        raise RenewNATError("The oracle knows the length, so leave out length_beam.")
    run.architecture(vocabulary_size=1).check(decoding.over(run.decoding()))
