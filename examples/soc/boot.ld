/* SPDX-License-Identifier: Apache-2.0 */
ENTRY(reset)
MEMORY { ram : ORIGIN = 0, LENGTH = 56K }
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text* .rodata* .srodata* .data* .sdata*) } > ram
  .bss : ALIGN(4) { bss_start = .; *(.bss* .sbss*) . = ALIGN(4); bss_end = .; } > ram
  stack_top = 64K;
}
