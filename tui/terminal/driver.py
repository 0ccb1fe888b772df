"""Textual's driver, with a shorter wait for Esc and for quitting."""

import os
from codecs import getincrementaldecoder
from select import select

from textual import constants
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

_PATIENCE_SECONDS = 0.1  # for the rest of a sequence, and between looks at whether to stop


class Driver(LinuxDriver):
    def run_input_thread(self) -> None:
        """An Esc that arrives by itself waits only $ESCDELAY to see whether it begins a sequence.

        Textual's own loop would look again after a tenth of a second, whatever that says.
        """
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")().decode
        patience, text = max(_PATIENCE_SECONDS, constants.ESCAPE_DELAY), ""
        while not self.exit_event.is_set():
            wait = constants.ESCAPE_DELAY if text == "\x1b" else patience
            has_input = select([self.fileno], [], [], wait)[0]
            text = decode(os.read(self.fileno, 4096)) if has_input else ""
            for event in parser.feed(text) if text else parser.tick():
                self.process_message(event)
