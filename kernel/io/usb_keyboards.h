/* Gives the USB driver what it needs of the kernel: time, memory, mappings and the report. */
#ifndef KERNEL_IO_USB_KEYBOARDS_H
#define KERNEL_IO_USB_KEYBOARDS_H

/* Returns at once. From then on, the keyboards' bytes go to keys.c. A second call does nothing. */
void usb_keyboards_start(void);

#endif
