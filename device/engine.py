"""The engine: readings in, cues out. The daemon, replay and the simulator all run this one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.describe.colours import Glimpse
from device.dialogue.dialogue import Dialogue
from device.dialogue.messages import Errand, Kept, Report
from device.fusion.fusion import Fusion
from device.fusion.strangeness import Strangeness
from device.geometry import Array, Transform, apply, invert
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.health import PARTS, Health, is_finite
from device.locate.messages import FixRequest, FixResult
from device.odometry.motion import Motion
from device.odometry.odometry import Odometry
from device.people.messages import PeopleRequest, PeopleSeen
from device.rooms.tracker import RoomTracker
from device.settings import Settings
from device.site.model import Place, Site
from device.track.tracker import FootTracker
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, Condition, FootImu, Reading, Request, Tick

FIX_TIMEOUT_NS = 3 * SECOND_NS  # after this a request is taken as lost, with the process that had it


@dataclass(frozen=True, slots=True)
class Estimate:
    t_ns: int
    site_from_camera: Transform
    sigma_m: float
    sure: bool


class Engine:
    def __init__(self, site: Site | None, settings: Settings, saved_places: Iterable[Place] = ()) -> None:
        self._has_site, self._settings = site is not None, settings
        self._health, self._foot, self._odometry = Health(), FootTracker(), Odometry(settings)
        self._fusion = Fusion(site.floors, site.landings, site.voxels) if site else Fusion()
        self._strangeness = Strangeness() if site and site.visual else None
        self._guide, self._rooms = Guide(site, settings), RoomTracker(site)
        self._lookout = Lookout(settings, self._guide)
        self.company = self._lookout.company
        self._dialogue = Dialogue(self._guide, self._lookout, self._health, Kept(settings, tuple(saved_places)))
        self._now_ns = 0
        self._fix_asked_ns: int | None = None
        self.motion: Motion | None = None
        self.estimate: Estimate | None = None

    @property
    def destination(self) -> str | None:
        """Where the wearer is being led, which is nowhere while guidance is paused."""
        return self._guide.destination.name if self._guide.destination and not self._guide.is_paused else None

    @property
    def room(self) -> str | None:
        """Its name; empty outside the named rooms, and None when nothing tells."""
        return self._rooms.room

    def voxels(self, frame_from_camera: Transform) -> Array:
        """The obstacles that are confirmed round the wearer, for drawing in the frame that the camera is given in."""
        detector = self._lookout.detector
        if self.motion is None or detector.camera_above_floor_m is None:
            return np.empty((0, 3))
        floor_m = self.motion.position[2] - detector.camera_above_floor_m
        in_odom = np.vstack([detector.surroundings.obstacles, detector.surroundings.stairs]) + np.array([0, 0, floor_m])
        return apply(frame_from_camera @ invert(self.motion.odom_from_camera), in_odom)

    def step(
        self, message: Reading | FixResult | PeopleSeen | Report
    ) -> list[Cue | FixRequest | PeopleRequest | Errand]:
        """Whoever runs the engine answers each request later, with the result of its stage, and does each `Errand`."""
        outputs = [self._dialogue.voiced(one) if isinstance(one, Cue) else one for one in self._answer(message)]
        return [*self._dialogue.errands(), *outputs]  # a new rate or volume comes before the words that tell of it

    def _answer(self, message: Reading | FixResult | PeopleSeen | Report) -> list[Cue | FixRequest | PeopleRequest]:
        match message:
            case Tick(t_ns):
                return [*self._tick(t_ns)]
            case CameraFrame() if self._health.accepts_frame(message):
                return self._see(message)
            case FootImu() if self._health.accepts_foot(message):
                strides = self._foot.update(message)
                if strides:
                    self._dialogue.feel(strides)
                if state := self._foot.state:
                    self._odometry.add_foot(state, strides)
                    if state.tracking:
                        self._health.prove("pod_loose")
            case BodyImu() if is_finite(message):
                self._health.prove("body_imu_lost")
                self._odometry.add_body(message)
            case FixResult():
                return [*self._told(self._take_fixes(message))]
            case PeopleSeen():
                self.company.take(message)
            case _ if isinstance(message, Request | Condition | Report):
                return [*self._told(self._dialogue.take(message, max(message.t_ns, self._now_ns)))]
        return []

    def _tick(self, now_ns: int) -> list[Cue]:
        self._now_ns = now_ns
        cues = self._told(self._health.tick(now_ns) + self._dialogue.tick(now_ns, self.motion))
        if (latest := self._odometry.at(now_ns)) is None:
            return cues
        self.motion = motion = replace(latest, t_ns=now_ns)
        belief = self._fusion.belief(latest)
        self.estimate = None
        if belief:
            self.estimate = Estimate(
                now_ns, belief.site_from_odom @ motion.odom_from_camera, belief.sigma_m, belief.sure
            )
        self._guide.locate(motion, belief)
        self._guide.whereabouts.room = self._rooms.update(
            now_ns, self._guide.whereabouts, belief.candidates if belief else ()
        )
        if self._settings.hazard_alerts:
            cues += self._told(self._lookout.tick(motion))
        cues += self._told(self.company.news(motion, self._dialogue.kept.settings))
        goes_by_map = self._dialogue.walks_blind and not self._guide.is_retracing
        may_lead = (goes_by_map or not self._health.is_blind) and not self.company.is_waiting
        return cues + self._guide.update(motion, may_lead=may_lead)

    def _take_fixes(self, result: FixResult) -> list[Cue]:
        self._fix_asked_ns, strangeness, is_strange = None, self._strangeness, False
        self._fusion.add(result)
        if strangeness and self.motion and not set(PARTS["camera"]) & set(self._health.faults):
            is_strange = strangeness.add(self.motion, bool(result.fixes), bool(self.estimate and self.estimate.sure))
        if not (strangeness and strangeness.is_unmapped):
            self._rooms.see(result)
        return [make_cue("not_mapped", self._now_ns)] if is_strange else []

    def _see(self, frame: CameraFrame) -> list[Cue | FixRequest | PeopleRequest]:
        if (then := self._odometry.add_frame(frame)) is None:
            return []
        self._health.prove("attitude_lost")
        if frame.depth:
            self._fusion.align(frame.depth, then)
        if frame.colour:
            self._dialogue.see(Glimpse(frame, then.odom_from_camera))
        outputs: list[Cue | FixRequest | PeopleRequest] = []
        if frame.depth and self._settings.hazard_alerts:
            now = replace(self._odometry.at(self._now_ns) or then, t_ns=max(self._now_ns, frame.t_ns))
            outputs += self._told(
                self._lookout.see(frame.t_ns, frame.depth, then.odom_from_camera, now, self._health.is_blind)
            )
        is_free = self._fix_asked_ns is None or frame.t_ns - self._fix_asked_ns > FIX_TIMEOUT_NS
        if frame.colour and self._has_site and is_free and (request := self._fusion.request(frame, then)):
            self._fix_asked_ns = frame.t_ns
            outputs.append(replace(request, masks=self.company.masks(frame, then.odom_from_camera)))
        return [*outputs, *self.company.request(frame, then.odom_from_camera)]

    def _told(self, cues: list[Cue]) -> list[Cue]:
        for cue in cues:
            self._guide.overhear(cue)
        return cues
