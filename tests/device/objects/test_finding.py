"""Finding and naming objects, in the words that the wearer hears."""

import math
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from device.cues.table import make_cue
from device.daemon.clerking import run_clerk
from device.daemon.mailbox import Mailbox
from device.daemon.vocabulary import phrases
from device.describe.objects import in_full
from device.dialogue.clerk import find_objects
from device.dialogue.dialogue import Dialogue
from device.dialogue.messages import FindObjects, Kept
from device.fusion.belief import Belief
from device.geometry import BODY_FROM_OPTICAL, rigid
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.guide.wearer import wearer_in
from device.health import Health
from device.log.codec import decode, encode
from device.objects.kinds import Object
from device.objects.known import hazard_name, merged
from device.odometry.motion import Motion
from device.output.clauses import clauses
from device.settings import Settings
from device.site.store import load_site, save_site
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS, Heard
from tests.clinic import CLINIC, GRID, Talk
from tests.site_surveys import LENS
from workbench.objects import clutter
from workbench.objects.parts import Piece, placed
from workbench.objects.rays import cast


def chair(x_m, y_m=1.1, degrees=180, **changes):
    return Object("chair", x_m, y_m, 0.46, 0.46, 0.9, math.radians(degrees), 0.45, **changes)


def clinic_with(*objects):
    return replace(CLINIC, floors=(CLINIC.floors[0], replace(CLINIC.floors[1], objects=objects)))


def solids_of(x_m, y_m=1.1, is_taken=False):
    """A plain chair that faces -x."""
    piece = Piece(np.random.default_rng(0))
    piece.add(0, 0, 0.46, 0.46, 0.4, 0.45)
    piece.add(0, -0.21, 0.46, 0.04, 0.45, 0.9)
    piece.legs(0.46, 0.46, 0.4, 0.04)
    if is_taken:
        clutter.sitter(piece, 0.45, 0.23)
    return placed(piece.solids, (x_m, y_m), math.pi / 2)


class Wearer:
    """They have walked along the clinic's corridor to x = 0, with the depth camera on."""

    def __init__(self, site, *solids):
        self.guide, settings = Guide(site, Settings()), Settings()
        self.lookout, self.warned = Lookout(settings, self.guide), []
        self.dialogue = Dialogue(self.guide, self.lookout, Health(), Kept(settings))
        facing = Rotation.from_euler("Y", 20, degrees=True).as_matrix() @ BODY_FROM_OPTICAL
        for step, x_m in enumerate(np.linspace(-2, 0, 21)):
            metres = cast(np.vstack([np.empty((0, 9)), *solids]), pose := rigid(facing, (x_m, 1.1, 1.4)), LENS)[0]
            self.motion = motion = Motion(step * SECOND_NS // 10, pose, 0, 1, 0, 0)
            self.guide.locate(motion, Belief(np.eye(4), 0, 0, sure=True))
            depth = DepthImage(LENS, np.uint16(1000 * metres * (metres < 6)))
            self.warned += [cue.text for cue in self.lookout.see(motion.t_ns, depth, pose, motion, False)]
        self.dialogue.tick(motion.t_ns, motion)

    def ask(self, intent, kind=None):
        cues = self.dialogue.take(Heard(self.motion.t_ns, intent, kind), self.motion.t_ns)
        self.errands = [errand for errand in self.dialogue.errands() if isinstance(errand, FindObjects)]
        return cues

    def __call__(self, intent, kind=None):
        cues = self.ask(intent, kind)
        for errand in self.errands:
            cues += self.dialogue.take(find_objects(errand), self.motion.t_ns)
        return " ".join(cue.text for cue in cues)


def test_the_nearest_chair_is_by_the_walk_and_the_wearer_is_led_to_its_front():
    talk = Talk(3, site=clinic_with(chair(5.5, 4.5), chair(-2, degrees=0), chair(-9)))
    assert talk("find a chair").startswith("Going to the chair. ")
    goal = talk._guide.destination
    assert (goal.x_m, goal.y_m) == pytest.approx((-1.32, 1.1))


def test_on_arrival_a_chair_that_is_not_seen_is_told_with_doubt_and_from_stored_clauses():
    site = clinic_with(chair(0.68))
    said = Talk(0, site=site)("find me a seat")
    assert said == (
        "Going to the chair. Arrived at the chair. Chair, 12 o'clock, very close. The seat is about 45 centimetres "
        "high. Feel it before you sit. I cannot see it from here, so it may have been moved."
    )
    assert set(clauses(said)) <= set(phrases(site, Kept(Settings())))
    assert "about 18 inches high" in Talk(0, site=site)("use feet", "find a chair")


@pytest.mark.parametrize(
    ("degrees", "faces"), [(170, "you"), (-90, "to your right"), (90, "to your left"), (0, "away from you")]
)
def test_its_facing_is_as_the_wearer_would_meet_it(degrees, faces):
    wearer = wearer_in(Wearer(None).motion)
    assert in_full(chair(2, degrees=degrees), wearer, Settings())[1] == f"It faces {faces}."


@pytest.mark.parametrize(
    ("solids", "said"),
    [([solids_of(2.0, 1.8)], "Chair, 11 o'clock, 1 metre. It faces you."), ([], "I do not see it here now.")],
)
def test_on_arrival_the_camera_is_believed_before_the_map(solids, said):
    wearer = Wearer(clinic_with(chair(2.0)), solids_of(2.0))
    wearer("find", "chair")
    wearer.lookout.detector = Wearer(None, *solids).lookout.detector
    wearer.dialogue.voiced(make_cue("arrived", t_ns := wearer.motion.t_ns, place="the chair"))
    wearer.guide.cancel(t_ns)
    cues = wearer.dialogue.tick(t_ns, wearer.motion)
    cues += [cue for errand in wearer.dialogue.errands() for cue in wearer.dialogue.take(find_objects(errand), t_ns)]
    assert cues[0].text.startswith(said)


def test_what_is_not_there_is_not_promised_and_the_menu_finds_too():
    talk = Talk(0, site=clinic_with(Object("bin", 3, 0.3, 0.3, 0.3, 0.5, 0, front_known=False)))
    assert talk("find a chair").startswith("I have found no chair.")
    assert talk.choose("Find furniture", "bin").startswith("Going to the bin.")
    assert "Going to the east stairs." in talk("find the stairs")


def test_a_description_has_the_furniture_that_no_wall_hides():
    table = Object("table", 6, 3.6, 1, 0.7, 0.75, 0, front_known=False)
    said = Talk(4, site=clinic_with(chair(1.5), table))("detailed descriptions", "what is around me")
    assert "Chair, 6 o'clock, 2 metres." in said
    assert "Table" not in said


def test_with_no_site_the_camera_finds_a_chair_and_names_it():
    wearer = Wearer(None, solids_of(1.8))
    assert wearer("ahead") == "Chair, 12 o'clock, 1 metre."
    said = wearer("find", "chair")
    assert said.startswith("Chair, 12 o'clock, 1 metre. It faces you. The seat is about 45 centimetres high.")
    assert said.endswith("I cannot lead you to it.")


def test_a_chair_that_is_taken_or_has_gone_is_passed_over():
    site = clinic_with(chair(1.8), chair(-8))
    for solids, x_m in (([solids_of(1.8)], 1.1), ([solids_of(1.8, is_taken=True)], -8.7), ([], -8.7)):
        wearer = Wearer(site, *solids)
        assert wearer("find", "chair").endswith("Going to the chair.")
        assert wearer.guide.destination.x_m == pytest.approx(x_m, abs=0.15)
    assert Wearer(clinic_with(chair(1.8)), solids_of(1.8, is_taken=True))("find", "chair").endswith("to be taken.")


def test_a_tracked_person_takes_a_seat_and_an_unsure_chair_is_not_offered():
    nothing_seen = replace(GRID, cells=GRID.cells * 0)
    (seat,) = merged([chair(2)], [chair(5, score=0.5)], nothing_seen, [np.array([1.8, 1.2])])
    assert (seat.x_m, seat.taken) == (2, True)


def test_the_answer_comes_though_the_search_does_not_and_never_after_a_stop():
    wearer = Wearer(None, solids_of(1.8))
    assert wearer.ask("ahead") == []
    (late,), later_ns = wearer.errands, wearer.motion.t_ns + 2 * SECOND_NS
    (answer,) = wearer.dialogue.tick(later_ns, wearer.motion)
    assert answer.text.startswith("Low obstacle, 12 o'clock, 1 metre.")
    assert wearer.dialogue.take(find_objects(late), later_ns) == []
    wearer.ask("find", "chair")
    (late,) = wearer.errands
    wearer.ask("stop")
    assert wearer.dialogue.take(find_objects(late), later_ns) == []


def test_the_clerk_searches_without_ending_or_crowding_out_the_voice_and_its_report_is_logged():
    wearer, box, board = Wearer(None, solids_of(1.8)), Mailbox(), SimpleNamespace()
    wearer.ask("find", "chair")
    box.send(*wearer.errands)
    post = Mock(board=board, receive=lambda wait_s=0: box.receive(0))
    post.carry_on.side_effect = [True, True, True, False]
    run_clerk(post)
    box.close()
    ((_, (report,)),) = (call.args[1] for call in post.send.call_args_list)
    assert (report.objects[0].kind, board.is_clerk_busy, post.worked.call_count) == ("chair", False, 2)
    assert decode({topic: [data] for topic, _, data in encode(report)}) == report


def test_a_notice_names_the_sites_furniture_and_a_stop_never_changes():
    known, unknown = (Wearer(site, solids_of(1.7)).warned for site in (clinic_with(chair(1.7)), CLINIC))
    assert (known[0], unknown[0]) == ("Chair ahead.", "Low obstacle ahead.")
    assert known[1].startswith("Stop.")
    assert known[1:] == unknown[1:]


def test_what_may_be_something_else_stays_an_obstacle():
    point, table = np.array([1.8, 1.1]), Object("table", 2.2, 1.1, 1, 1, 0.45, 0)
    assert hazard_name([chair(2)], "body", point, 0.9) == "Chair"
    assert hazard_name([chair(2)], "body", point, 1.7) == ""
    assert hazard_name([chair(2), table], "body", point, 0.9) == ""
    assert hazard_name([table], "ground", point, 0.45) == hazard_name([chair(2)], "drop", point, 0) == ""


def test_objects_are_stored_and_stay_with_a_floor_that_is_renamed(tmp_path):
    save_site(clinic_with(chair(2)), tmp_path)
    (path := tmp_path / "site.toml").write_text(path.read_text().replace("the ground floor", "the hall"))
    assert {floor.name: floor.objects for floor in load_site(tmp_path).floors} == {
        "the basement": (),
        "the hall": (chair(2),),
    }
