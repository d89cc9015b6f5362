/* An ATmega328P in simavr, with its UART and I2C bus handed to board.py. */

#include <stdlib.h>

#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>

/* Each gives a negative number for no answer. */
typedef int (*select_t)(int address);
typedef int (*transfer_t)(int byte_to_write_or_minus_one);

typedef struct {
  avr_t *avr;
  select_t select;
  transfer_t transfer;
  int selected, uart_full;
  uint8_t *sent;
  int sent_count, sent_room;
} board_t;

static avr_irq_t *uart(board_t *board, int line) { return avr_io_getirq(board->avr, AVR_IOCTL_UART_GETIRQ('0'), line); }
static avr_irq_t *twi(board_t *board, int line) { return avr_io_getirq(board->avr, AVR_IOCTL_TWI_GETIRQ(0), line); }

static void on_twi(avr_irq_t *irq, uint32_t value, void *context) {
  board_t *board = context;
  avr_twi_msg_irq_t message = {.u.v = value};
  int kind = message.u.twi.msg, acknowledge = 0;
  if (kind & TWI_COND_STOP) board->selected = 0;
  if (kind & TWI_COND_START) {
    acknowledge = board->select(message.u.twi.addr) >= 0;
    board->selected = acknowledge ? message.u.twi.addr : 0;
  }
  if (!board->selected) return;
  if (kind & TWI_COND_WRITE) acknowledge = board->transfer(message.u.twi.data) >= 0;
  if (acknowledge) avr_raise_irq(twi(board, TWI_IRQ_INPUT), avr_twi_irq_msg(TWI_COND_ACK, board->selected, 1));
  if (kind & TWI_COND_READ)
    avr_raise_irq(twi(board, TWI_IRQ_INPUT), avr_twi_irq_msg(TWI_COND_READ, board->selected, board->transfer(-1)));
}

static void on_sent(avr_irq_t *irq, uint32_t value, void *context) {
  board_t *board = context;
  if (board->sent_count < board->sent_room) board->sent[board->sent_count++] = value;
}

static void on_room(avr_irq_t *irq, uint32_t value, void *context) { ((board_t *)context)->uart_full = 0; }
static void on_full(avr_irq_t *irq, uint32_t value, void *context) { ((board_t *)context)->uart_full = value; }

board_t *board_new(uint32_t frequency, uint8_t *flash, uint32_t size, select_t select, transfer_t transfer) {
  board_t *board = calloc(1, sizeof *board);
  *board = (board_t){.avr = avr_make_mcu_by_name("atmega328p"), .select = select, .transfer = transfer};
  avr_init(board->avr);
  board->avr->frequency = frequency;
  board->avr->log = LOG_NONE;
  avr_loadcode(board->avr, flash, size, 0);
  uint32_t no_printing_or_sleeping = 0;
  avr_ioctl(board->avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_printing_or_sleeping);
  avr_irq_register_notify(twi(board, TWI_IRQ_OUTPUT), on_twi, board);
  avr_irq_register_notify(uart(board, UART_IRQ_OUTPUT), on_sent, board);
  avr_irq_register_notify(uart(board, UART_IRQ_OUT_XON), on_room, board);
  avr_irq_register_notify(uart(board, UART_IRQ_OUT_XOFF), on_full, board);
  return board;
}

/* As the reset pin does. */
void board_reset(board_t *board, uint32_t start) {
  board->avr->reset_pc = start;
  avr_reset(board->avr);
  avr_regbit_set(board->avr, board->avr->reset_flags.extrf);
}

uint64_t board_cycle(board_t *board) { return board->avr->cycle; }

/* Gives the number of bytes sent, or -1 if the firmware crashed. */
int board_run(board_t *board, uint64_t cycles, uint8_t *sent, int room) {
  board->sent = sent, board->sent_count = 0, board->sent_room = room;
  for (uint64_t end = board->avr->cycle + cycles; board->avr->cycle < end;) {
    int state = avr_run(board->avr);
    if (state == cpu_Done || state == cpu_Crashed) return -1;
  }
  return board->sent_count;
}

/* Gives 0 if the UART has no room for it yet. */
int board_receive(board_t *board, int byte) {
  if (board->uart_full) return 0;
  avr_raise_irq(uart(board, UART_IRQ_INPUT), byte);
  return 1;
}

/* The UART's speed, from UBRR0 and the U2X0 bit. */
uint32_t board_baud(board_t *board) {
  uint8_t *data = board->avr->data;
  return board->avr->frequency / (data[0xC0] & 2 ? 8 : 16) / ((data[0xC5] << 8 | data[0xC4]) + 1);
}
