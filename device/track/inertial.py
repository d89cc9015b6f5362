"""Inertial navigation of a foot: an error-state Kalman filter that is corrected whenever the foot rests.

The kernels call each other, so they share one file: numba's cache notices a change only in a kernel's own file.
"""

import math

import numba

from device.geometry import GRAVITY_M_S2, Array
from device.track.estimate import ACCEL_BIAS, ACCEL_SCALE, GYRO_BIAS, POSITION, STATES, TILT, VELOCITY, Foot
from device.track.samples import ACCEL, ACCEL_DOUBT, GYRO, GYRO_DOUBT, TIME

# Motion is the RMS of angular rate and of unexplained force, in rad/s, over a window centred on the sample.
HALF_WINDOW_S = 0.025
FORCE_WEIGHT_RAD_S_PER_M_S2 = 0.4
STILL_RAD_S, FLAT_RAD_S, ROLLING_RAD_S, RUNNING_RAD_S = 0.25, 0.8, 2.0, 3.0

SENSOR_HEIGHT_M = 0.06  # above the sole, about which the foot rolls
SHORTEST_SWING_S = 0.12
SETTLE_S = 0.15  # from landing until the stride is told
LONGEST_BRIDGE_S = 0.11  # a longer gap in the samples loses the attitude, unless the foot stood through it
PARKED_S = 5.0  # a longer stand has nothing more to teach about the last strides, or about the accelerometer

kernel = numba.njit(cache=True, error_model="numpy")


@kernel
def advance(foot: Foot, rows: Array, row: int, ready: int, flush: bool, trail: Array) -> tuple[int, bool]:
    """Use rows from `row` on, until a stride ends or too few are left to look ahead. Gives the next row, and which.

    Each row's pose goes into the same row of `trail`. After a stride, call `estimate.begin_stride`.
    """
    while row < ready:
        now_s = rows[row, TIME]
        motion, looked_ahead = _motion(foot, rows, row, ready)
        if not (looked_ahead or flush):
            break
        step_s = now_s - rows[row - 1, TIME] if row else 0.0
        if foot.aligned and not 0 < step_s <= LONGEST_BRIDGE_S:
            if 0 < step_s < 0.4 and foot.still_s > 0.3 and motion < STILL_RAD_S:  # too short to hide a stride
                step_s = 0.01
            else:
                _lose_attitude(foot, rows[row - 1, TIME])
        ended, seen_s = False, min(max(step_s, 0.0), LONGEST_BRIDGE_S)
        if foot.aligned:
            _propagate(foot, rows, row, step_s)
            resting = _is_resting(foot, motion, step_s)
            if resting:
                _rest(foot, motion, step_s, now_s)
            _learn_gyro_bias(foot, rows, row, resting and motion < STILL_RAD_S, step_s)
            _correct_attitude(foot)
            ended = _stride_has_ended(foot, resting, now_s)
        else:
            foot.airborne_s += seen_s
            if motion < (FLAT_RAD_S if foot.airborne_s < 1.5 else ROLLING_RAD_S):
                _align(foot, rows, row, motion)
        foot.restless_s = 0.0 if foot.still_s > 0.1 else foot.restless_s + seen_s
        foot.total_moving_s += seen_s if motion >= STILL_RAD_S else 0.0
        _copy(foot.world_from_sensor, trail[row])
        for axis in range(3):
            trail[row, axis, 3] = foot.mean[POSITION + axis]
        row += 1
        if ended:
            return row, True
    return row, False


@kernel
def _motion(foot: Foot, rows: Array, row: int, ready: int) -> tuple[float, bool]:
    """How much the foot moves around this row, and whether the whole window has come."""
    first = last = row
    while first > 0 and 0 < rows[row, TIME] - rows[first - 1, TIME] <= HALF_WINDOW_S + 1e-6:
        first -= 1
    while last + 1 < ready and 0 < rows[last + 1, TIME] - rows[row, TIME] <= HALF_WINDOW_S + 1e-6:
        last += 1
    total = 0.0
    for other in range(first, last + 1):
        force = 0.0
        for axis in range(3):
            force += (rows[other, ACCEL + axis] * (1 + foot.mean[ACCEL_SCALE]) - foot.mean[ACCEL_BIAS + axis]) ** 2
            total += (rows[other, GYRO + axis] - foot.mean[GYRO_BIAS + axis]) ** 2
        total += (FORCE_WEIGHT_RAD_S_PER_M_S2 * (math.sqrt(force) - GRAVITY_M_S2)) ** 2
    return math.sqrt(total / (last + 1 - first)), last + 1 < ready


@kernel
def _align(foot: Foot, rows: Array, row: int, motion: float) -> None:
    """Take the tilt from gravity, and the heading from the last stance."""
    attitude = foot.world_from_sensor
    x = y = z = 0.0
    for axis in range(3):
        x += foot.flat_attitude[0, axis] * rows[row, ACCEL + axis]
        y += foot.flat_attitude[1, axis] * rows[row, ACCEL + axis]
        z += foot.flat_attitude[2, axis] * rows[row, ACCEL + axis]
    y += 1e-9  # exactly upside down, any level axis will do
    level = math.hypot(x, y)
    if math.hypot(level, z) < GRAVITY_M_S2 / 2:
        return
    _copy(foot.flat_attitude, attitude)
    angle = math.atan2(level, z)
    _rotate(attitude, y / level * angle, -x / level * angle, 0.0)
    for state in range(VELOCITY, GYRO_BIAS):
        _restart(foot, state, 1.0 if state < TILT else 0.1 if state < TILT + 2 else 0.0)
        foot.mean[state] = 0.0
    for axis in range(3):
        foot.smooth_rate[axis] = foot.slow_rate[axis] = rows[row, GYRO + axis]
    if not foot.started:
        _copy(attitude, foot.first_attitude)
        _copy(attitude, foot.flat_attitude)
        foot.lifted_at_s = rows[row, TIME]
    foot.started = foot.aligned = True
    foot.airborne_s, foot.flat_motion = 0.0, motion


@kernel
def _lose_attitude(foot: Foot, now_s: float) -> None:
    if not foot.striding and foot.airborne_s == 0:
        foot.lifted_at_s = now_s
    foot.aligned = foot.landed = False
    foot.striding = foot.interrupted = True
    foot.yaw_rad = foot.flat_yaw_rad
    foot.airborne_s = SHORTEST_SWING_S
    foot.still_s = foot.stood_s = foot.calm_s = foot.quiet_s = foot.steady_s = 0.0


@kernel
def _propagate(foot: Foot, rows: Array, row: int, step_s: float) -> None:
    mean, attitude, force = foot.mean, foot.world_from_sensor, foot.acceleration
    jolt = twitch = 0.0  # squared changes of force and rate: what sampling misses grows with them
    for axis in range(3):
        foot.rate[axis] = (rows[row, GYRO + axis] + rows[row - 1, GYRO + axis]) / 2 - mean[GYRO_BIAS + axis]
        jolt += (rows[row, ACCEL + axis] - rows[row - 1, ACCEL + axis]) ** 2
        twitch += (rows[row, GYRO + axis] - rows[row - 1, GYRO + axis]) ** 2
    half_x = _in_world(foot, 0, foot.rate) * step_s / 2
    half_y = _in_world(foot, 1, foot.rate) * step_s / 2
    half_z = _in_world(foot, 2, foot.rate) * step_s / 2
    _rotate(attitude, half_x, half_y, half_z)
    for axis in range(3):
        measured = (rows[row, ACCEL + axis] + rows[row - 1, ACCEL + axis]) / 2
        foot.scratch[0, axis] = measured * (1 + mean[ACCEL_SCALE]) - mean[ACCEL_BIAS + axis]
    for axis in range(3):
        force[axis] = _in_world(foot, axis, foot.scratch[0])
        # At a standstill the rest is noise, and a filter that is linearised about noise shrinks its scale to lessen it.
        foot.scratch[1, axis] = force[axis] if foot.still_s == 0 else GRAVITY_M_S2 * (axis == 2)
    _transition(foot, foot.scratch[1], step_s)
    _transition(foot, foot.scratch[1], step_s)
    force[2] -= GRAVITY_M_S2
    # Faster sampling shrinks each change, but a shock still shakes the sensor on the shoe.
    shock = foot.roughness * max(1.0, 0.005 / step_s) ** 2
    covariance = foot.covariance
    for axis in range(3):
        travel_m = (mean[VELOCITY + axis] + force[axis] * step_s / 2) * step_s * (foot.still_s < PARKED_S)
        mean[POSITION + axis] += travel_m
        foot.since_flat_m[axis] += travel_m
        mean[VELOCITY + axis] += force[axis] * step_s
    before = covariance[TILT + 2, TILT + 2]
    missing = max(0.0, step_s - 0.025) / 0.025  # samples lost in a short gap
    rate_squared = _length(foot.rate) ** 2
    for axis in range(3):
        covariance[VELOCITY + axis, VELOCITY + axis] += (
            0.01**2 + 0.008**2 * shock * jolt + (0.05 * missing) ** 2 * rate_squared
        ) * step_s
        covariance[TILT + axis, TILT + axis] += (
            0.001**2 + (0.0005**2 + (0.01 * missing) ** 2) * rate_squared + 0.004**2 * shock * twitch
        ) * step_s
        covariance[GYRO_BIAS + axis, GYRO_BIAS + axis] += 5e-5**2 * step_s
        covariance[ACCEL_BIAS + axis, ACCEL_BIAS + axis] += 0.001**2 * step_s * (foot.stood_s < PARKED_S)
        for other in range(3):
            for clipped in range(3):
                share_s = attitude[axis, clipped] * attitude[other, clipped] * step_s
                covariance[VELOCITY + axis, VELOCITY + other] += rows[row, ACCEL_DOUBT + clipped] * share_s
                covariance[TILT + axis, TILT + other] += rows[row, GYRO_DOUBT + clipped] * share_s
    foot.turn_variance += covariance[TILT + 2, TILT + 2] - before
    _rotate(attitude, half_x, half_y, half_z)


@kernel
def _transition(foot: Foot, force: Array, step_s: float) -> None:
    """Replace the covariance P by the transpose of F P. Done twice, that gives F P F'."""
    covariance, attitude = foot.covariance, foot.world_from_sensor
    for axis in range(3):
        for state in range(STATES):
            covariance[POSITION + axis, state] += covariance[VELOCITY + axis, state] * step_s
    for axis in range(3):
        second, third = (axis + 1) % 3, (axis + 2) % 3
        for state in range(STATES):
            change = covariance[TILT + second, state] * force[third] - covariance[TILT + third, state] * force[second]
            change += covariance[ACCEL_SCALE, state] * force[axis]
            for other in range(3):
                change -= attitude[axis, other] * covariance[ACCEL_BIAS + other, state]
            covariance[VELOCITY + axis, state] += change * step_s
    for axis in range(3):
        for other in range(3):
            for state in range(STATES):
                covariance[TILT + axis, state] -= attitude[axis, other] * covariance[GYRO_BIAS + other, state] * step_s
    for state in range(STATES):
        for other in range(state):
            covariance[state, other], covariance[other, state] = covariance[other, state], covariance[state, other]


@kernel
def _is_resting(foot: Foot, motion: float, step_s: float) -> bool:
    """A gliding foot feels as calm as a planted one, so the filter's own speed must agree that it has stopped."""
    speed = _length(foot.mean[VELOCITY:TILT])
    foot.peak_rate, foot.peak_speed_m_s = max(foot.peak_rate, _length(foot.rate)), max(foot.peak_speed_m_s, speed)
    # A foot that slides off from standing hardly turns or changes weight: only the sideways push shows it.
    foot.push += (math.hypot(foot.acceleration[0], foot.acceleration[1]) - foot.push) * min(1.0, step_s / 0.02)
    sliding = foot.push > 0.3 and foot.stood_s > 0.25 and foot.peak_rate < 0.5 and foot.airborne_s < 1.5
    foot.still_s = foot.still_s + step_s if motion < STILL_RAD_S and not sliding else 0.0
    calm = motion < 0.1 * foot.peak_rate and speed < 0.7 * foot.peak_speed_m_s
    foot.calm_s = foot.calm_s + step_s if calm else 0.0
    deviations = 2.0 if foot.airborne_s > 0.8 and foot.peak_rate < 3 else 5.0  # a slow, gentle swing holds no shocks
    stopped = speed**2 < 0.15**2 + deviations**2 * _variance(foot, VELOCITY)
    # The speed may be wrong, and only a rest can put it right.
    overruled = foot.still_s > 0.1 or foot.calm_s > 0.02 or (foot.airborne_s > 2 and motion < FLAT_RAD_S)
    if motion < (ROLLING_RAD_S if foot.airborne_s < 0.6 else RUNNING_RAD_S) and (stopped or overruled) and not sliding:
        foot.stood_s = foot.stood_s + step_s if foot.airborne_s < SHORTEST_SWING_S else 0.0
        return True
    foot.airborne_s += step_s
    return False


@kernel
def _rest(foot: Foot, motion: float, step_s: float, now_s: float) -> None:
    """The zero-velocity update, trusted by how still the foot is."""
    covariance, speed = foot.covariance, _length(foot.mean[VELOCITY:TILT])
    if foot.striding and not foot.landed:
        foot.landed, foot.landed_at_s, foot.flat_motion = True, now_s, math.inf
        if not foot.interrupted:
            surprise = min(speed**2 / (_variance(foot, VELOCITY) + 0.3**2), 9.0)
            foot.roughness = min(max(foot.roughness * (0.85 + 0.15 * surprise), 1.0), 30.0)
            foot.landing_variance = _variance(foot, VELOCITY)
            foot.misfit = speed / max(foot.peak_speed_m_s, 1.0)
            if foot.peak_rate > max(1.0, 2 * motion):  # a real swing, and a real stop
                foot.restless_s = 0.0
    foot.rested_at_s = now_s
    foot.airborne_s = foot.peak_rate = foot.peak_speed_m_s = 0.0
    noise = 0.01**2 + (0.1 * motion) ** 2 + (0.08 * motion**2) ** 2 + (0.03 * _length(foot.acceleration)) ** 2
    noise *= 0.005 / step_s
    if foot.still_s > 0.1:  # surely at rest, so what disagrees is the estimate: keep it from teaching the biases
        lean = math.hypot(foot.acceleration[0], foot.acceleration[1]) / GRAVITY_M_S2
        if speed**2 > 9 * (_variance(foot, VELOCITY) + 3 * noise):
            for axis in range(3):
                covariance[VELOCITY + axis, VELOCITY + axis] += speed**2 / 3
                covariance[TILT + axis, TILT + axis] += lean**2 if axis < 2 else 0.0
    if foot.stood_s > PARKED_S:
        for state in (POSITION, POSITION + 1, POSITION + 2, TILT + 2):
            _restart(foot, state, 0.0)
    _allow_for_a_lift(foot, motion, step_s)
    _observe(foot, VELOCITY, SENSOR_HEIGHT_M * _in_world(foot, 1, foot.rate), noise)
    _observe(foot, VELOCITY + 1, -SENSOR_HEIGHT_M * _in_world(foot, 0, foot.rate), noise)
    _observe(foot, VELOCITY + 2, 0.0, noise)
    if motion <= max(foot.flat_motion, STILL_RAD_S):
        foot.flat_motion, foot.flat_yaw_rad = motion, foot.yaw_rad
        _copy(foot.world_from_sensor, foot.flat_attitude)
        for axis in range(3):
            foot.since_flat_m[axis] = 0.0


@kernel
def _allow_for_a_lift(foot: Foot, motion: float, step_s: float) -> None:
    """A standing foot that weighs more or less than it did is in a lift, which says nothing about the sensor."""
    covariance = foot.covariance
    standing = foot.sway < (0.3 if foot.riding_s > 0.3 else 0.05) and motion < FLAT_RAD_S
    foot.climb_m_s2 += ((foot.acceleration[2] if standing else 0.0) - foot.climb_m_s2) * min(1.0, step_s / 0.1)
    variance = GRAVITY_M_S2**2 * covariance[ACCEL_SCALE, ACCEL_SCALE]
    for axis in range(3):
        up = foot.world_from_sensor[2, axis]
        variance -= 2 * GRAVITY_M_S2 * up * covariance[ACCEL_SCALE, ACCEL_BIAS + axis]
        variance += up * _in_world(foot, 2, covariance[ACCEL_BIAS + axis, ACCEL_BIAS:ACCEL_SCALE])
    if standing and foot.climb_m_s2**2 > 0.08**2 + 9 * variance:
        foot.riding_s += step_s
        foot.mean[VELOCITY + 2] = 0.0
        if foot.riding_s > 10:  # no lift speeds up for so long: gravity was learnt in one
            covariance[ACCEL_SCALE, ACCEL_SCALE] += (foot.climb_m_s2 / GRAVITY_M_S2) ** 2
            foot.stood_s = 0.0
    elif foot.still_s > 0.3 or foot.striding:
        foot.riding_s = 0.0


@kernel
def _learn_gyro_bias(foot: Foot, rows: Array, row: int, still: bool, step_s: float) -> None:
    """A standing foot does not turn, though it sways: the less it does, the more its rate is taken for bias."""
    change = rate = 0.0
    for axis in range(3):
        foot.smooth_rate[axis] += (rows[row, GYRO + axis] - foot.smooth_rate[axis]) * min(1.0, step_s / 0.05)
        foot.slow_rate[axis] += (rows[row, GYRO + axis] - foot.slow_rate[axis]) * min(1.0, step_s / 0.2)
        change += (foot.smooth_rate[axis] - foot.slow_rate[axis]) ** 2
        rate += (foot.smooth_rate[axis] - foot.mean[GYRO_BIAS + axis]) ** 2
    foot.sway = rate = math.sqrt(rate)
    foot.wobble += (min(rate, 0.1) ** 2 - foot.wobble) * min(1.0, step_s / 0.1)
    doubt = math.sqrt(_variance(foot, GYRO_BIAS))
    steady = 0.02 + doubt < rate < 0.6 and change < (0.3 * rate) ** 2
    foot.steady_s = foot.steady_s + step_s if steady else 0.0
    if foot.steady_s > 0.1:
        foot.stood_s = 0.0  # the tilt is drifting, which would pass for a slide
    if foot.steady_s > (0.5 if doubt > 0.005 else 3.0):  # no foot turns so evenly: the bias is not what was thought
        for axis in range(3):
            foot.mean[GYRO_BIAS + axis] = foot.slow_rate[axis]
            _restart(foot, GYRO_BIAS + axis, 0.007)
            foot.covariance[TILT + axis, TILT + axis] += (rate * foot.steady_s) ** 2 if axis < 2 else 0.0
        foot.wobble = foot.steady_s = 0.0
    foot.quiet_s = foot.quiet_s + step_s if still and rate < 0.025 + 3 * doubt else 0.0
    if foot.quiet_s > 0.25:
        for axis in range(3):
            _observe(foot, GYRO_BIAS + axis, rows[row, GYRO + axis], (0.0004**2 + 0.08**2 * foot.wobble) / step_s)


@kernel
def _stride_has_ended(foot: Foot, resting: bool, now_s: float) -> bool:
    if foot.landed:
        if not resting:
            return foot.airborne_s > SHORTEST_SWING_S + 0.05
        # The heel may pause before the sole comes down.
        return now_s - foot.landed_at_s >= (SETTLE_S if foot.flat_motion < 0.5 else 2.5 * SETTLE_S)
    pivoted = foot.still_s > 0 and abs(foot.yaw_rad - foot.told_yaw_rad) > 0.15  # without leaving the floor
    if foot.airborne_s > SHORTEST_SWING_S or pivoted:
        foot.striding = True
    elif resting and not foot.striding and abs(foot.yaw_rad - foot.flat_yaw_rad) < 0.05:
        foot.lifted_at_s = now_s
    return False


@kernel
def _observe(foot: Foot, observed: int, value: float, noise: float) -> None:
    """The Kalman update for a measurement of one state."""
    covariance, column = foot.covariance, foot.scratch[1]
    weight = 1 / (covariance[observed, observed] + noise)
    innovation = value - foot.mean[observed]
    for state in range(STATES):
        column[state] = covariance[observed, state]
    for state in range(STATES):
        if foot.stood_s < PARKED_S or state < ACCEL_BIAS:
            foot.mean[state] += column[state] * weight * innovation
        for other in range(STATES):
            covariance[state, other] -= column[state] * column[other] * weight


@kernel
def _restart(foot: Foot, state: int, deviation: float) -> None:
    for other in range(STATES):
        foot.covariance[state, other] = foot.covariance[other, state] = 0.0
    foot.covariance[state, state] = deviation**2


@kernel
def _correct_attitude(foot: Foot) -> None:
    """Move the estimated error into the attitude, and follow its twist about z since the first stance."""
    mean, now, first = foot.mean, foot.world_from_sensor, foot.first_attitude
    _rotate(now, mean[TILT], mean[TILT + 1], mean[TILT + 2])
    sine = cosine = 0.0
    for axis in range(3):
        mean[TILT + axis] = 0.0
        sine += now[1, axis] * first[0, axis] - now[0, axis] * first[1, axis]
        cosine += now[0, axis] * first[0, axis] + now[1, axis] * first[1, axis]
    foot.yaw_rad += (math.atan2(sine, cosine) - foot.yaw_rad + math.pi) % math.tau - math.pi


@kernel
def _rotate(attitude: Array, x: float, y: float, z: float) -> None:
    """Turn an attitude in place by a rotation vector in the world's axes (Rodrigues' formula)."""
    angle = math.sqrt(x * x + y * y + z * z)
    if angle < 1e-12:
        return
    sine, cosine = math.sin(angle), math.cos(angle)
    x, y, z = x / angle, y / angle, z / angle
    for column in range(3):
        old_x, old_y, old_z = attitude[0, column], attitude[1, column], attitude[2, column]
        along = (x * old_x + y * old_y + z * old_z) * (1 - cosine)
        attitude[0, column] = old_x * cosine + (y * old_z - z * old_y) * sine + x * along
        attitude[1, column] = old_y * cosine + (z * old_x - x * old_z) * sine + y * along
        attitude[2, column] = old_z * cosine + (x * old_y - y * old_x) * sine + z * along


@kernel
def _in_world(foot: Foot, axis: int, vector: Array) -> float:
    attitude = foot.world_from_sensor
    return attitude[axis, 0] * vector[0] + attitude[axis, 1] * vector[1] + attitude[axis, 2] * vector[2]


@kernel
def _variance(foot: Foot, first: int) -> float:
    """Summed over the three states from `first`."""
    covariance = foot.covariance
    return covariance[first, first] + covariance[first + 1, first + 1] + covariance[first + 2, first + 2]


@kernel
def _length(vector: Array) -> float:
    return math.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2)


@kernel
def _copy(source: Array, target: Array) -> None:
    for row in range(3):
        for column in range(3):
            target[row, column] = source[row, column]
