#!/usr/bin/python3
import os

from mercurial import demandimport

demandimport.enable()  # As Mercurial advises for CGI.
from mercurial.hgweb import hgweb, wsgicgi

wsgicgi.launch(hgweb(os.fsencode(os.path.abspath("../hg"))))
