cmake_minimum_required(VERSION 3.22)
project(headrace VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "GPU-accelerated scientific computing")
