/* A boot sector that loads the rest of its image, enters 64-bit mode with every vector register
 * switched on, and calls main. Text written to port 0xe9 is the emulator's standard output. */
#define PAGE_TABLES 0x1000 /* three levels, which map the first 32 MB to themselves */

        .section .boot, "ax"
        .code16
        .globl boot
boot:   cli
        cld
        xor     %ax, %ax
        mov     %ax, %ds
        mov     %ax, %es
        mov     %ax, %ss
        mov     $0x7c00, %sp

load:   mov     $packet, %si            /* %dl is the boot disk */
        mov     $0x42, %ah
        int     $0x13
        jc      stop
        addw    $64 * 512 / 16, segment
        addw    $64, sector
        cmpw    $image_sectors, sector
        jb      load
        cli                             /* the BIOS may have let interrupts in */

        in      $0x92, %al              /* address line 20 */
        or      $2, %al
        out     %al, $0x92

        mov     $PAGE_TABLES, %di
        mov     $3 * 4096 / 2, %cx
        xor     %ax, %ax
        rep stosw
        movw    $PAGE_TABLES + 0x1003, PAGE_TABLES
        movw    $PAGE_TABLES + 0x2003, PAGE_TABLES + 0x1000
        mov     $PAGE_TABLES + 0x2000, %di
        mov     $0x83, %eax             /* present, writable, 2 MB */
        mov     $16, %cx
map:    mov     %eax, (%di)
        add     $0x200000, %eax
        add     $8, %di
        loop    map
        mov     $PAGE_TABLES, %eax
        mov     %eax, %cr3

        mov     $0x40620, %eax          /* PAE, OSFXSR, OSXMMEXCPT, OSXSAVE */
        mov     %eax, %cr4
        mov     $0xc0000080, %ecx       /* EFER: long mode */
        rdmsr
        or      $0x100, %eax
        wrmsr
        lgdt    segments
        lidt    no_handlers             /* so that a fault stops the machine */
        mov     $0x80000033, %eax       /* paging, protection and the FPU */
        mov     %eax, %cr0
        ljmp    $8, $long_mode

stop:   hlt
        jmp     stop

        .code64
long_mode:
        mov     $0x2000000, %esp
        mov     $0xd, %eax              /* the states that this processor can save... */
        xor     %ecx, %ecx
        cpuid
        and     $0xe7, %eax             /* ...of x87, SSE, AVX and AVX-512 */
        xor     %ecx, %ecx
        xor     %edx, %edx
        xsetbv
        mov     $zeroed_start, %edi
        mov     $zeroed_bytes, %ecx
        xor     %eax, %eax
        rep stosb
        call    main
        mov     $shutdown, %esi
        mov     $8, %ecx
        mov     $0x8900, %dx
        rep outsb
        jmp     stop

        .balign 8
packet: .word   16, 64, 0               /* its size, sectors to read, offset */
segment:
        .word   0x7e0
sector: .quad   1
table:  .quad   0, 0x00209a0000000000   /* the second is 64-bit code */
segments:
        .word   15
        .long   table
no_handlers:
        .word   0, 0, 0
shutdown:
        .ascii  "Shutdown"
        .org    510
        .word   0xaa55

        .section .note.GNU-stack, "", @progbits
