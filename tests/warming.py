"""Downloads and compiles once what each of pytest's workers would otherwise do for itself."""

from core.cameras.demo import Simulation
from core.pipeline.pipeline import Pipeline
from core.pipeline.recognizer import Recognizer
from core.project.scene_settings import SceneSettings
from tests.benchmarks.demo_model import demo_model
from tests.benchmarks.scenes import default_engine

if __name__ == "__main__":
    engine = default_engine()
    recognizer = Recognizer(demo_model(engine, seeds=(1, 2), times=(0,)), engine)
    pipeline = Pipeline(SceneSettings(), recognizer)
    for time_s in (0, 0.1):
        pipeline.step(Simulation().frame(time_s))
