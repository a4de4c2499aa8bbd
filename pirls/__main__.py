import sys

from pirls.cli.main import main

sys.exit(main())
