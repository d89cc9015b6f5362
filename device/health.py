"""Noticing that a sensor has failed or come back, so that silence never means failure."""

import cv2
import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue
from firmware_bridge.readings import SECOND_NS, CameraFrame, ImuSamples

QUIET_NS = 7 * SECOND_NS // 10
PATIENCE_NS = {"pod_loose": 3 * SECOND_NS}  # the tracker needs a stride or two to pick up after a gap
STARTING_NS = 2 * SECOND_NS
LONGEST_TICK_NS = SECOND_NS // 4
RECOVERED_NS = SECOND_NS // 2
LEAST_DEPTH_SHARE = 0.03
DARK_GREY = 18.0
WILDEST_GYRO_STEP_RAD_S = 6.0  # between two samples; the hardest real footfalls do this for a sample or two only

# Each part's faults, in the order that they hide one another: a camera that is silent is not also called covered.
PARTS = {
    "camera": ("camera_lost", "camera_frozen", "depth_lost", "camera_covered", "attitude_lost", "dark"),
    "foot sensor": ("pod_lost", "pod_garbled", "pod_loose"),
    "motion sensor": ("body_imu_lost",),
}
# What only a device has. The engine hears nothing from these, so it is told when one fails.
REPORTED_PARTS = {
    "guide": ("engine_lost",),
    "headset": ("sound_lost",),
    "vibration": ("vibration_lost",),
    "keypad": ("buttons_lost",),
    "place finder": ("locator_lost",),
    "people finder": ("spotter_lost",),
    "self-repair": ("supervisor_lost",),
    "battery gauge": ("battery_lost",),
    "microphone": ("microphone_lost",),
    "speech recogniser": ("recogniser_lost",),
    "voice": ("synthesiser_lost",),
    "recorder": ("recorder_lost",),
    "reader": ("clerk_lost",),
    "thermometer": ("vitals_lost",),
    "map": ("site_unreadable",),
    "calibration": ("calibration_unusable",),
    "settings file": ("settings_unreadable",),
}
EVERY_PART = PARTS | REPORTED_PARTS


class Health:
    """A fault begins when it is reported, or when the proof of its absence has not come for a while."""

    def __init__(self) -> None:
        self._now_ns: int | None = None
        self._proved_ns: dict[str, int] = {}
        self._faults: dict[str, tuple[str, int]] = {}  # by part: the fault, and when it was last there
        self._last_depth, self._last_colour = b"", b""
        self._is_lit = True
        self._reported: set[str] = set()
        self._unproved = {fault for faults in PARTS.values() for fault in faults}

    @property
    def faults(self) -> list[str]:
        return [fault for fault, _ in self._faults.values()]

    @property
    def is_known(self) -> bool:
        """Whether every sensor has by now shown itself to be sound, or been found at fault."""
        return all(part in self._faults or self._unproved.isdisjoint(faults) for part, faults in PARTS.items())

    @property
    def is_blind(self) -> bool:
        return self._faults.get("camera", ("dark",))[0] != "dark"

    def prove(self, *faults: str) -> None:
        """There is fresh proof that these faults are absent."""
        if self._now_ns is not None:
            self._proved_ns.update({fault: max(self._now_ns, self._proved_ns[fault]) for fault in faults})
            self._unproved.difference_update(faults)

    def report(self, fault: str) -> None:
        self._reported.add(fault)

    def accepts_frame(self, frame: CameraFrame) -> bool:
        """A repeated image is refused: it would say that nothing has moved."""
        self.prove("camera_lost")
        depth = frame.depth.millimetres[::7, ::7] if frame.depth else np.empty(0)
        if depth.any():
            repeated, self._last_depth = depth.tobytes() == self._last_depth, depth.tobytes()
        else:
            repeated = frame.colour is not None and frame.colour.encoded == self._last_colour
        if frame.colour:
            self._last_colour = frame.colour.encoded
            self._is_lit = bool(frame.colour.decode(cv2.IMREAD_REDUCED_GRAYSCALE_8).mean() > DARK_GREY)
        has_view = np.count_nonzero(depth) > LEAST_DEPTH_SHARE * depth.size
        proofs = {
            "camera_frozen": not repeated,
            "depth_lost": depth.size,
            "camera_covered": has_view,
            "dark": self._is_lit,
        }
        self.prove(*(fault for fault, proved in proofs.items() if proved))
        return not repeated

    def accepts_foot(self, samples: ImuSamples) -> bool:
        self.prove("pod_lost")
        steps = np.abs(np.diff(samples.gyro_rad_s, axis=0)).max(axis=1)
        sound = is_finite(samples) and np.count_nonzero(steps > WILDEST_GYRO_STEP_RAD_S) <= max(2, len(steps) // 2)
        if sound:
            self.prove("pod_garbled")
        return bool(sound)

    def tick(self, now_ns: int) -> list[Cue]:
        if self._now_ns is None:
            self._proved_ns = {fault: now_ns + STARTING_NS - QUIET_NS for faults in PARTS.values() for fault in faults}
        elif (stalled_ns := now_ns - self._now_ns - LONGEST_TICK_NS) > 0:  # that is not the sensors' fault
            self._proved_ns = {fault: proved_ns + stalled_ns for fault, proved_ns in self._proved_ns.items()}
        self._now_ns, cues = now_ns, []
        reported, self._reported = self._reported, set()
        for part, faults in EVERY_PART.items():
            # A lesser fault waits a little longer, so that the one which explains it is named first.
            overdue = (
                f
                for rank, f in enumerate(faults)
                if f in reported
                or now_ns - self._proved_ns.get(f, now_ns) > PATIENCE_NS.get(f, QUIET_NS) + rank * 10_000_000
            )
            fault, (told, last_ns) = next(overdue, None), self._faults.get(part, ("", 0))
            is_over = now_ns - last_ns > RECOVERED_NS
            if fault == "dark" and told not in ("", "dark") and not is_over:
                continue  # colour comes less often than depth, so a camera that sees again is dark for a moment
            if fault:
                if not told or (fault != told and "dark" in (fault, told)):
                    cues.append(make_cue(told := fault, now_ns))
                self._faults[part] = (told, now_ns)
            elif told and is_over:
                del self._faults[part]
                cues.append(make_cue("recovered", now_ns, part=part))
        return cues


def is_finite(samples: ImuSamples) -> bool:
    return bool(np.isfinite(samples.accel_m_s2.sum() + samples.gyro_rad_s.sum()))
