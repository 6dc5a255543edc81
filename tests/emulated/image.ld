/* A disk image: the boot sector, then what it loads. */
ENTRY(boot)
SECTIONS
{
    . = 0x7c00;
    .image : { KEEP(*(.boot)) *(.text* .rodata* .data* .got*) }
    image_sectors = ABSOLUTE((. - 0x7c00 + 511) / 512);
    ASSERT(. < 0x80000, "the image does not fit in real mode's memory")

    . = 0x100000;
    zeroed_start = .;
    .zeroed (NOLOAD) : { *(.bss* COMMON) }
    zeroed_bytes = ABSOLUTE(. - zeroed_start);

    /DISCARD/ : { *(.eh_frame* .note* .comment .init_array* .ctors*) }
}
