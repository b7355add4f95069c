/* SPDX-License-Identifier: Apache-2.0 */
ENTRY(application)
SECTIONS {
  . = 0x11000;
  .image : {
    LONG(SIZEOF(.image))
    LONG(application)
    *(.text* .rodata* .srodata* .data* .sdata* .bss* .sbss*)
    . = ALIGN(4);
  }
}
