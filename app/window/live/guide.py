"""Chooses the one thing that the notice above the picture says: the most pressing."""

from PySide6.QtCore import QObject, QTimer

from app.window.live.notice_bar import Notice, NoticeBar
from app.window.state.workbench import Workbench
from core.cameras.camera import CameraState
from core.cameras.nearness import TOO_NEAR
from core.pipeline.collectors import Collector, LessonCollector, SessionCollector
from core.pipeline.result import Track
from core.project.lesson import ENOUGH_VIEWS
from core.system.wording import counted, shortened

NEWS_MS = 7000
WARNING_MS = 4000
CAMERA_TROUBLE = (CameraState.STALLED, CameraState.RECONNECTING, CameraState.FAILED)
WHY_EMPTY = {
    "no_depth": "The camera gives almost no depth here. Move it back, or out of direct sunlight.",
    "out_of_range": "Everything in view is out of range. Move the camera, or change it in Finding.",
    "out_of_region": "All objects are outside the region of interest. Change it in Finding.",
    "nothing": "No objects found. Put some in view, or click on one to outline it.",
}


class Guide(QObject):
    def __init__(self, bench: Workbench, bar: NoticeBar) -> None:
        super().__init__(bar)
        self._bench, self._bar = bench, bar
        self._news: Notice | None = None
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self._drop_news)
        bench.changed.connect(self._refresh)
        bench.boxes.selected.connect(self._drop_news)
        bench.projects.switched.connect(self._drop_news)
        bench.collecting.ended.connect(self._report)
        bench.projects.stepped.connect(lambda text: self._tell(Notice(text, "history"), NEWS_MS))
        bench.models.news.connect(self._announce)
        bench.models.weakened.connect(lambda text: self.warn(text, 3 * NEWS_MS))
        bench.correcting.noted.connect(self._acknowledge)

    def warn(self, text: str, duration_ms: int = WARNING_MS) -> None:
        self._tell(Notice(text, "alert-outline", "warning"), duration_ms)

    def _acknowledge(self, correction: str) -> None:
        text = f"Noted: {correction[0].lower()}{correction[1:]}. Undo or Review takes it back."
        self._tell(Notice(text, "check-circle-outline", "good"), NEWS_MS)

    def _announce(self, text: str) -> None:
        self._tell(Notice(text, "information-outline", "accent"), 3 * NEWS_MS)

    def _tell(self, notice: Notice, duration_ms: int) -> None:
        self._news = notice
        self._expiry.start(duration_ms)
        self._refresh()

    def _drop_news(self) -> None:
        self._news = None
        self._refresh()

    def _report(self, collector: Collector) -> None:
        status = collector.status()
        if not status.saved:
            self.warn("Nothing was saved. Hold on longer, with the object in view.")
            return
        if isinstance(collector, SessionCollector):
            text = f"Recorded {counted(status.saved, 'frame')}; {status.dropped:,} dropped."
            if collector.wants_names and collector.has_samples:
                text += (
                    " The model chose the labels, and learns them once you confirm them in Review."
                )
        else:
            text = f"Saved {counted(status.saved, 'view')} of {_quoted(collector.lesson.label)}."
            if status.saved < ENOUGH_VIEWS:
                text += " More would help: hold again, and turn it."
        self._tell(Notice(text, "check-circle-outline", "good"), NEWS_MS)

    def _refresh(self) -> None:
        bench = self._bench
        warning = self._news if self._news and self._news.tone == "warning" else None
        self._bar.show_notice(
            _camera_trouble(bench)
            or _collecting(bench)
            or warning
            or _model_work(bench)
            or self._news
            or _segmenter_work(bench)
            or _next_step(bench)
        )


def _quoted(name: str) -> str:
    return f"“{shortened(name)}”"


def _camera_trouble(bench: Workbench) -> Notice | None:
    status = bench.camera.status
    if status is None or status.state not in CAMERA_TROUBLE:
        return None
    text = f"{status.state.value.capitalize()}: {status.message}"
    return Notice(text, "camera-off-outline", "warning")


def _collecting(bench: Workbench) -> Notice | None:
    match bench.collecting.current:
        case LessonCollector() as teaching:
            return _teaching(bench, teaching)
        case SessionCollector() as recording:
            return _recording(bench, recording)
    return None


def _teaching(bench: Workbench, teaching: LessonCollector) -> Notice:
    name, views = _quoted(teaching.lesson.label), teaching.lesson.views
    track = bench.live.snapshot.track(teaching.track_id)
    if track is None or track.lost:
        text = f"Lost {name}, so nothing is being saved. Bring it back, or let go and start again."
        return Notice(text, "eye-off-outline", "warning")
    text = f"Teaching {name}: {counted(views, 'view')}. Turn it slowly, and let go when done."
    return Notice(text, "school-outline", "accent", (min(views, ENOUGH_VIEWS), ENOUGH_VIEWS))


def _recording(bench: Workbench, recording: SessionCollector) -> Notice:
    status, names = recording.status(), bench.boxes.names
    minutes, seconds = divmod(int(status.elapsed_s), 60)
    facts = [f"Recording {minutes}:{seconds:02}", f"{status.saved:,} saved"]
    facts.append(f"{status.dropped:,} dropped")
    if status.free_bytes is not None:
        facts.append(f"{status.free_bytes / 1e9:,.1f} GB free")
    lost = [names[t.id] for t in bench.live.snapshot.view.tracks if t.lost and t.id in names]
    if lost:
        facts.append(f"lost {_quoted(lost[0])}")
    elif recording.wants_names:
        named = {key for key, each in bench.live.snapshot.namings.items() if each.label}
        facts.append(counted(len(named | {*names}), "named object"))
    elif names:
        facts.append(counted(len(names), "labelled box"))
    else:
        facts.append("no labels: click an object, type its name and press Enter")
    return Notice(" · ".join(facts), "record-circle-outline", "danger")


def _model_work(bench: Workbench) -> Notice | None:
    models = bench.models
    if models.failure:
        return Notice(models.failure, "alert-outline", "danger", offer=("Try again", models.load))
    if not models.work.busy:
        return None
    activity, done, total = models.work.progress or ("Getting the model ready", 0, 0)
    return Notice(f"{activity}…", "progress-clock", "accent", (done, total))


def _segmenter_work(bench: Workbench) -> Notice | None:
    segmenter = bench.segmenter
    if segmenter.failure and bench.projects.settings.scene.look_closely:
        text = f"Objects are found by depth alone. {segmenter.failure}"
        return Notice(text, "alert-outline", "warning", offer=("Try again", segmenter.load))
    if not (segmenter.work.busy and segmenter.work.progress):
        return None
    activity, done, total = segmenter.work.progress
    return Notice(f"{activity}…", "progress-clock", "accent", (done, total))


def _next_step(bench: Workbench) -> Notice:
    overview, snapshot = bench.projects.overview, bench.live.snapshot
    if not snapshot.is_tracking:
        return Notice("Getting ready to find objects…", "progress-clock", "accent", (0, 0))
    if (status := bench.camera.status) and status.message.startswith(TOO_NEAR):
        return Notice(status.message, "arrow-expand-horizontal", "warning")
    if missing := _unlearnt_class(bench):
        text = f"The model in use does not know {_quoted(missing)}."
        return Notice(text, offer=("Refit on all samples", bench.models.refit))
    if (track := bench.boxes.selection()) is not None:
        return _about_selection(bench, track)
    if not (snapshot.view.tracks or bench.projects.settings.scene.find):
        return Notice("Finding is off. Drag a box around an object, or turn it on in Finding.")
    if not snapshot.view.tracks:
        return Notice(WHY_EMPTY[snapshot.view.why_empty or "nothing"])
    if not overview.classes:
        return Notice("Click an object to teach it. One is enough to start with.")
    if bench.models.confusions:
        return Notice(bench.models.confusions[0].text)
    if any(naming.label is None for naming in snapshot.namings.values()):
        return Notice("Click an unknown object to teach it.")
    if bench.camera.status and bench.camera.status.message:
        return Notice(bench.camera.status.message, "information-outline")
    return Notice(overview.hints[0].text if overview.hints else "Click an object to look closer.")


def _about_selection(bench: Workbench, track: Track) -> Notice:
    if track.lost:
        return Notice("The box has lost its object. Drag it back on, or press Delete.")
    if track.overlooked and (name := bench.live.snapshot.label(track.id)):
        text = f"{_quoted(name)} is named only in this box: finding does not single it out here."
        return Notice(f"{text} Give it more room, or a plainer background.", tone="warning")
    if track.position_m is None:
        return Notice("It has no depth. It may be too near for the camera, or black or shiny.")
    if bench.camera.state is CameraState.ENDED:
        return Notice("The recording has ended. Teach this view, or press play to start again.")
    if track.id in bench.boxes.names:
        return Notice("Hold Space to teach it, or press Record to save every frame.")
    if bench.live.snapshot.label(track.id):
        return Notice("Hold Space to teach more views of it. If its name is wrong, right-click it.")
    text = "To teach it, type its name, then hold Space while you turn it."
    if bench.segmenter.is_ready:
        text += " Shift-click adds to its outline, and Ctrl-click takes from it."
    return Notice(text)


def _unlearnt_class(bench: Workbench) -> str | None:
    model = bench.models.model
    known = {each.id for each in model.card.classes} if model else set()
    return next(
        (each.name for each in bench.projects.overview.classes if each.id not in known), None
    )
