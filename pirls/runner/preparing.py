"""From a model's path to a trial that is ready to run."""

from pirls.runner.calibrating import calibrate
from pirls.runner.feed import Wishes, choose_feed
from pirls.runner.runtime import Runtime
from pirls.runner.subject import Say, Subject, supply_weights
from pirls.runner.trial import Trial


def trial_of(path: str, runtime: Runtime, wishes: Wishes, say: Say) -> Trial:
    subject = Subject(path, runtime.release)
    supply_weights([subject], wishes.seed, say)
    trial = Trial(
        subject, runtime, [choose_feed([subject], subject.inputs, runtime, wishes, say)], wishes.seed
    )
    calibrate([trial])
    return trial
