// What the sequencer keeps about an instruction in flight, and when two of them conflict.
package kumiko_issue_pkg;
  import kumiko_pkg::*;

  // Which of a command's operands it touches. `writes` and `writes_d` imply the flag before them.
  typedef struct packed {
    logic range, writes;  // the bytes at addr
    logic source;         // reads the bytes at source
    logic d, writes_d;
    logic a, b;           // reads these slots
  } touches_t;

  typedef struct packed {
    command_t cmd;
    touches_t touches;
    addr_t    addr_last, source_last;  // the last lane of each range
  } entry_t;

  function automatic logic overlap(addr_t first, addr_t last, addr_t other, addr_t other_last);
    return first <= other_last && other <= last;
  endfunction

  // True if `one` writes something that `other` reads or writes.
  function automatic logic clobbers(entry_t one, entry_t other);
    logic on_range, on_source, on_slot, unused_fields;
    unused_fields = ^{one, other};
    on_range = other.touches.range
        && overlap(one.cmd.addr, one.addr_last, other.cmd.addr, other.addr_last);
    on_source = other.touches.source
        && overlap(one.cmd.addr, one.addr_last, other.cmd.source, other.source_last);
    on_slot = other.touches.d && one.cmd.d == other.cmd.d
        || other.touches.a && one.cmd.d == other.cmd.a
        || other.touches.b && one.cmd.d == other.cmd.b;
    return one.touches.writes && (on_range || on_source) || one.touches.writes_d && on_slot;
  endfunction
endpackage
