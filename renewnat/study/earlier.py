"""What work/ holds under another id than today's config would give it, and may keep.

A decision is written down when a workflow starts, so that all its jobs, and later ones, agree.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from renewnat.config.addresses import identity, map_texts, shown, without_secrets
from renewnat.config.corpus import Corpus, Distilled, Download, addressed
from renewnat.config.ids import Hash, corpus_id, download_id, identify
from renewnat.config.runs import Direction, Run
from renewnat.config.workflow import Config
from renewnat.files import read_json, write_json, write_lines
from renewnat.stages.data.overlap import HeldOut, Pair, pairs_in, serves
from renewnat.study import layout

FOLDERS_IN_RESULTS = "stamps", "accounts"  # which only earlier releases wrote


class Earlier:
    def __init__(self, config: Config, hash_of: Hash) -> None:
        self.config, self.hash_of = config, hash_of
        self._first_corpora: dict[str, str] = {}
        self._ids = read_json(layout.EARLIER_IDS) if layout.EARLIER_IDS.exists() else {}
        self._addresses = _addresses_in_ids(config)
        self._missing_tests: dict[Path, Download] = {}

    def remember(self) -> None:
        for key, id_ in self._first_corpora.items():
            write_lines(layout.first_corpus(key), [id_])
        if self._ids:
            stored = read_json(layout.EARLIER_IDS) if layout.EARLIER_IDS.exists() else {}
            write_json(layout.EARLIER_IDS, self._ids | stored)

    def identify(self, name: str, *determinants: Any) -> str:
        """Ids hold more of an address than a config shows. A saved config finds them here."""
        id_ = identify(name, *determinants)
        whole = map_texts(determinants, lambda text: self._addresses.get(text, text))
        if (earlier := identify(name, *whole)) != id_:
            self._ids.setdefault(id_, earlier)
        return self._ids.get(id_, id_)

    def corpus_ids(self, name: str) -> tuple[str, str]:
        """Of the corpus that is trained on, and of the one that has the test set.

        Another test set keeps the runs, as long as it leaves the training text as it is.
        """
        corpus = self.config.corpus(name)
        id_, key = self._id(name, corpus), self._untested_id(name, corpus)
        first, test_id = id_, id_
        if corpus.is_own and not layout.CorpusFiles(id_).pieces.exists():
            first, test_id = self._adopted(name, corpus, id_, key)
        if corpus.test:
            self._first_corpora[key] = first
        return first, test_id

    def distilled_id(
        self, direction: Direction, given: Distilled, id_without: Callable[[str | None], str]
    ) -> str:
        """Of the user's distilled text. Another test set keeps it if the same pairs leave."""
        id_ = id_without(direction.test_corpus)
        if id_ in self._ids or layout.DatasetFiles(id_).folder.exists():
            return self._ids.get(id_, id_)
        for held_out in (None, *(corpus.folder.name for corpus in layout.corpora())):
            if layout.DatasetFiles(id_without(held_out)).folder.exists():
                self._ids[id_] = id_
                if self._loses_the_same_pairs(direction, given, held_out):
                    self._ids[id_] = id_without(held_out)
                    break
        return self._ids.get(id_, id_)

    def _loses_the_same_pairs(
        self, direction: Direction, given: Distilled, earlier: str | None
    ) -> bool:
        from renewnat.stages.distill.given import given_pairs  # slow to import, and seldom needed

        if not all(map(_is_cleaned, (direction.corpus_id, earlier or direction.corpus_id))):
            return False
        corpus, text = self.config.corpus(direction.corpus), direction.text

        def split(corpus_id: str, name: str) -> list[Pair]:
            return list(pairs_in(layout.CorpusFiles(corpus_id).text, name, text))

        before = HeldOut(split(earlier, "valid") + split(earlier, "test") if earlier else [], text)
        test = split(direction.corpus_id, "test")
        if corpus.test:
            step = 1 if text.languages == corpus.languages else -1
            test = [pair[::step] for pair in self._test(direction.corpus, corpus)]
        now = HeldOut(split(direction.corpus_id, "valid") + test, text)
        return all(
            before.shares(pair) == now.shares(pair) for pair in given_pairs(direction, given)
        )

    def _id(self, name: str, corpus: Corpus) -> str:
        return corpus_id(name, corpus, self.hash_of, self.identify)

    def _untested_id(self, name: str, corpus: Corpus) -> str:
        if not corpus.test:
            return self._id(name, corpus)
        return self._id(name, corpus.but(test=corpus.train or corpus.valid))

    def _adopted(self, name: str, corpus: Corpus, id_: str, key: str) -> tuple[str, str]:
        if not corpus.drops_overlap:  # no test set changes its training text
            return (_first_corpus(key) if corpus.test else None) or id_, id_

        # It may have been cleaned when no overlap was dropped, and have none.
        as_given = corpus.but(drop_overlap=False)
        as_given_id = self._id(name, as_given)
        candidates = [as_given_id]
        if corpus.test:
            untested = key, self._untested_id(name, as_given)
            candidates += [first for each in untested if (first := _first_corpus(each))]

        first = _first_corpus(f"for-{id_}") or self._serving(name, corpus, candidates) or id_
        self._first_corpora[f"for-{id_}"] = first
        if first != id_ and _is_cleaned(as_given_id):
            return first, as_given_id
        return first, id_

    def _serving(self, name: str, corpus: Corpus, candidates: list[str]) -> str | None:
        """The first of these corpora whose text today's cleaning would give."""
        text = corpus.text(*corpus.languages)
        for candidate in filter(_is_cleaned, dict.fromkeys(candidates)):
            cleaned = layout.CorpusFiles(candidate).text
            test = list(
                self._test(name, corpus) if corpus.test else pairs_in(cleaned, "test", text)
            )
            if not (corpus.test or corpus.valid):  # drawn sets must share no sentence either
                drawn = HeldOut(pairs_in(cleaned, "valid", text), text)
                if any(map(HeldOut(test, text).shares, drawn.pairs)):
                    continue
            if serves(cleaned, test, text):
                return candidate
        return None

    def _test(self, name: str, corpus: Corpus) -> Iterable[Pair]:
        """Its sentences tell whether the runs can stay. Until it is downloaded, it has none."""
        from renewnat.stages.data.own import read_split  # slow to import, and seldom needed

        fetched = {}
        for file in addressed(corpus.test):
            fetched[file.url] = layout.DownloadFiles(download_id(file, self.identify)).file
            if not fetched[file.url].exists():
                self._missing_tests[fetched[file.url]] = file
        return [] if self._missing_tests else read_split(corpus, "test", fetched)

    def fetch_missing_tests(self) -> bool:
        """Returns whether there were any. They may change the ids."""
        from renewnat.stages.data.download import fetch

        mirror = [self.config.mirror] if self.config.mirror else []
        for path, file in self._missing_tests.items():
            record = layout.DownloadFiles(path.name).record
            fetch(file, self.config.mirror_places(file), mirror, path, record)
        return bool(self._missing_tests)


def hide_secrets_in(study: layout.StudyFiles) -> None:
    """Earlier releases wrote a user's addresses into the saved config, the scores and the page."""
    with suppress(OSError, ValueError, yaml.YAMLError):  # a file that is not ours stays as it is
        config = yaml.safe_load(study.config.read_bytes())
        if without_secrets(config) == config:
            return
        study.page.unlink(missing_ok=True)  # `renewnat report` writes it again
        for file in study.folder.glob("scores/corpora/*.json"):
            write_json(file, without_secrets(read_json(file)))
        manifest = read_json(study.manifest)
        write_json(study.manifest, manifest | {"config": without_secrets(manifest["config"])})
        hidden = yaml.safe_dump(without_secrets(config), sort_keys=False)
        write_lines(study.config, hidden.splitlines())


def stored_pages(download_ids: Iterable[str]) -> list[Path]:
    """Earlier releases kept a sign-in page as if it were the file."""
    from renewnat.stages.data.download import is_page

    files = (layout.DownloadFiles(id_).file for id_ in download_ids)
    return [file for file in files if file.exists() and is_page(file)]


def is_stored(run: Run) -> bool:
    files = layout.RunFiles(run.id)
    return files.folder.exists() or files.is_put_aside


def stored_shard(shard: Path) -> Path:
    """The first release's shards held subwords, and are not translated again."""
    earlier = shard.with_suffix(".tsv")
    return earlier if earlier.exists() else shard


def _is_cleaned(corpus: str) -> bool:
    return layout.CorpusFiles(corpus).text.exists()


def _first_corpus(key: str) -> str | None:
    file = layout.first_corpus(key)
    id_ = file.read_text().strip() if file.exists() else None
    return id_ if id_ and _is_cleaned(id_) else None


def _addresses_in_ids(config: Config) -> dict[str, str]:
    """By the forms that are shown. Earlier releases' ids hold the address that they recorded."""
    found = {hidden: identity(address) for hidden, address in config.addresses.items()}
    records = sorted(layout.download_records(), key=lambda file: file.stat().st_mtime)
    recorded = [read_json(record)["url"] for record in records]
    recorded.sort(key=lambda address: address in config.addresses.values())  # the last one wins
    return found | {shown(address): address for address in recorded if shown(address) != address}
