using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using UnityEngine.AI;

namespace StandIn
{
    // The state of the stand-in, and the player's loop. An instance is a scene, which ends when it is disposed.
    public sealed class Engine : IDisposable
    {
        public static readonly List<GameObject> Objects = new List<GameObject>();
        public static readonly List<string> Log = new List<string>(), Shown = new List<string>();
        public static readonly List<Vector3> Drawn = new List<Vector3>();
        public static NavMeshTriangulation NavMesh;
        public static Vector3 Detour;
        public static bool IsPlaying;
        // The button or the menu item that the user chooses, and how far a handle is dragged.
        public static string Clicked;
        public static float Drag;
        // The last object whose changes were kept as overrides of its prefab.
        public static UnityEngine.Object Overridden;

        readonly HashSet<MonoBehaviour> started = new HashSet<MonoBehaviour>();

        public Engine()
        {
            NavMesh = new NavMeshTriangulation { vertices = new Vector3[0], indices = new int[0] };
            IsPlaying = true;
            Clicked = null;
            Drag = 0;
            Log.Clear();
        }

        public static TextAsset Asset(string name, byte[] bytes) => new TextAsset("") { name = name, Content = bytes };

        public static T Drawer<T>(PropertyAttribute attribute) where T : UnityEditor.PropertyDrawer, new() =>
            new T { attribute = attribute };

        // Null if the script has no such method.
        public static Action Message(object script, string name)
        {
            MethodInfo method = script.GetType().GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic);
            return (Action)method?.CreateDelegate(typeof(Action), script);
        }

        public static void Send(object script, string name) => Message(script, name)?.Invoke();

        static List<MonoBehaviour> Scripts => Objects.SelectMany(each => each.GetComponents<MonoBehaviour>())
            .Where(script => script.isActiveAndEnabled).ToList();

        public void Play(double seconds)
        {
            for (int step = 0; step < Math.Round(seconds / Time.fixedDeltaTime); step++)
            {
                foreach (MonoBehaviour script in Scripts)
                    if (started.Add(script)) Send(script, "Start");
                foreach (MonoBehaviour script in Scripts) Send(script, "FixedUpdate");
            }
        }

        public void Dispose()
        {
            foreach (GameObject each in Objects) each.SetActive(false);
            Objects.Clear();
        }
    }
}
