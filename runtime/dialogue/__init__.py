"""The core that serving and training share. It knows no words, XML or HTTP."""
