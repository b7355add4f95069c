/* SPDX-License-Identifier: Apache-2.0 */
INCLUDE regions.ld
ENTRY(reset)
SECTIONS {
  .text : { KEEP(*(.reset)) *(.text* .rodata* .srodata*) } > rom
  .bss : ALIGN(4) { bss_start = .; *(.bss* .sbss*) . = ALIGN(4); bss_end = .; } > sram
  .data : { *(.data* .sdata*) } > sram
  ASSERT(SIZEOF(.data) == 0, "nothing copies initialized variables out of the ROM")
  stack_top = ORIGIN(sram) + LENGTH(sram);
}
