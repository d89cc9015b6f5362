// Handrail's foot pod: reads an LSM6DSOX or an MPU-6050 at ±16 g and ±2000°/s, and sends each sample as one frame.
// docs/hardware.md has the frame's layout; ../protocol.py reads it.
//
// Registers are from ST's lsm6dsox-pid (lsm6dsox_reg.h) and InvenSense's Linux driver (inv_mpu_iio.h).
// There is no watchdog reset, since the old Nano bootloader never leaves one; every wait has a timeout instead.

#include <Arduino.h>
#include <Wire.h>
#include <util/crc16.h>

namespace {

const uint32_t BAUD = 500000;
const uint8_t VERSION = 1;
const uint32_t I2C_TIMEOUT_US = 3000;
const uint32_t REST_US = 1900;      // no new sample can be ready sooner, so the bus stays quiet
const uint32_t SILENCE_US = 30000;  // a chip that lost power for a moment comes back asleep
const uint32_t SETTLE_MS = 100;     // for the gyroscope to start
const uint32_t WAKING_MS = 10;      // an MPU-6050's registers need this long after its first setting

struct Setting {
  uint8_t reg, value;
};

struct Chip {
  uint8_t number;   // in the frame
  uint8_t address;  // or the next one up
  uint8_t identity_reg, identities[3];
  uint8_t status_reg, ready_bits;
  uint8_t data_reg, data_bytes, accel_at, gyro_at;
  bool high_byte_first;
  Setting settings[6];  // ends at register 0, or when full
};

const Chip CHIPS[] = {
    {1, 0x6A, 0x0F, {0x6C, 0x6C, 0x6C}, 0x1E, 0x03, 0x22, 12, 6, 0, false,
     {
         {0x12, 0x44},  // CTRL3_C: never half of one sample and half of the next; addresses count up
         {0x18, 0xE2},  // CTRL9_XL: I3C off
         {0x10, 0x64},  // CTRL1_XL: 416 Hz, 16 g
         {0x11, 0x6C},  // CTRL2_G: 416 Hz, 2000°/s
     }},
    // Boards sold as MPU-6050 often carry an MPU-6500 or 9250, which have these registers too.
    {2, 0x68, 0x75, {0x68, 0x70, 0x71}, 0x3A, 0x01, 0x3B, 14, 0, 8, true,
     {
         {0x6B, 0x01},  // PWR_MGMT_1: awake, on the gyroscope's clock
         {0x1A, 0x01},  // CONFIG: 188 Hz filter, 1 kHz
         {0x19, 0x02},  // SMPLRT_DIV: 333 Hz
         {0x1B, 0x18},  // GYRO_CONFIG: 2000°/s
         {0x1C, 0x18},  // ACCEL_CONFIG: 16 g
         {0x38, 0x01},  // INT_ENABLE: data ready
     }},
};

struct __attribute__((packed)) Body {
  uint8_t kind;
  uint16_t sequence;
  uint32_t clock_us;
  int16_t counts[6];
};

const Chip *chip;
uint8_t address;
uint16_t sequence;
uint32_t sampled_us;

bool read(uint8_t reg, uint8_t *bytes, uint8_t count) {
  Wire.beginTransmission(address);
  Wire.write(reg);
  if (Wire.endTransmission(false) != 0 || Wire.requestFrom(address, count) != count) return false;
  while (count--) *bytes++ = Wire.read();
  return true;
}

// Read back, because a range that did not take would scale every stride without any other sign.
bool apply(const Setting &setting, uint32_t pause_ms) {
  Wire.beginTransmission(address);
  Wire.write(setting.reg);
  Wire.write(setting.value);
  if (Wire.endTransmission() != 0) return false;
  delay(pause_ms);
  uint8_t value;
  return read(setting.reg, &value, 1) && value == setting.value;
}

bool start(const Chip &candidate) {
  uint8_t identity;
  if (!read(candidate.identity_reg, &identity, 1)) return false;
  if (!memchr(candidate.identities, identity, sizeof candidate.identities)) return false;
  for (const Setting &setting : candidate.settings) {
    if (setting.reg && !apply(setting, &setting == candidate.settings ? WAKING_MS : 2)) return false;
  }
  return true;
}

// A chip cut off in mid-byte holds the data line low until it is clocked out.
void restart_bus() {
  Wire.end();
  pinMode(SDA, INPUT_PULLUP);
  for (uint8_t pulse = 0; pulse < 9 && !digitalRead(SDA); pulse++) {
    digitalWrite(SCL, LOW);
    pinMode(SCL, OUTPUT);
    delayMicroseconds(5);
    pinMode(SCL, INPUT_PULLUP);
    delayMicroseconds(5);
  }
  Wire.begin();
  Wire.setClock(400000);
  Wire.setWireTimeout(I2C_TIMEOUT_US, true);
}

const Chip *find_chip() {
  restart_bus();
  for (const Chip &candidate : CHIPS) {
    for (address = candidate.address; address <= candidate.address + 1; address++) {
      if (start(candidate)) return &candidate;
    }
  }
  return nullptr;
}

int16_t count_at(const uint8_t *bytes) {
  return chip->high_byte_first ? word(bytes[0], bytes[1]) : word(bytes[1], bytes[0]);
}

// With no bytes, the frame says that the pod is alive but has no IMU.
void send(const uint8_t *bytes) {
  Body body = {uint8_t(VERSION << 4 | (bytes ? chip->number : 0)), sequence++, sampled_us, {}};
  for (uint8_t axis = 0; bytes && axis < 3; axis++) {
    body.counts[axis] = count_at(bytes + chip->accel_at + 2 * axis);
    body.counts[axis + 3] = count_at(bytes + chip->gyro_at + 2 * axis);
  }
  const uint8_t *raw = reinterpret_cast<const uint8_t *>(&body);
  uint16_t crc = 0xFFFF;
  for (uint8_t index = 0; index < sizeof body; index++) crc = _crc_xmodem_update(crc, raw[index]);
  Serial.write(0xA5);
  Serial.write(0x5A);
  Serial.write(raw, sizeof body);
  Serial.write(highByte(crc));
  Serial.write(lowByte(crc));
}

}  // namespace

void setup() {
  Serial.begin(BAUD);
  pinMode(LED_BUILTIN, OUTPUT);
}

void loop() {
  if (!chip) {
    chip = find_chip();
    digitalWrite(LED_BUILTIN, !chip);  // lit means a fault
    delay(SETTLE_MS);
    sampled_us = micros();
    if (!chip) send(nullptr);
    return;
  }
  const uint32_t now_us = micros();
  if (now_us - sampled_us < REST_US) return;
  uint8_t status, bytes[14];
  if (read(chip->status_reg, &status, 1) && (status & chip->ready_bits) == chip->ready_bits &&
      read(chip->data_reg, bytes, chip->data_bytes)) {
    sampled_us = now_us;
    send(bytes);
  } else if (now_us - sampled_us > SILENCE_US) {
    chip = nullptr;
  }
}
